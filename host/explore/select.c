#include "host/explore/select.h"

#include "sim/live.h"

enum {
    MOST_CASES = 4,
    LEAST_GAIN_PERCENT = 2,   /* every case costs a campaign of its own */
    FIRST_CASE_STEPS = 60000, /* at least, if the firmware runs that long */
    TAIL_STEPS = 2000,        /* after the last new block, for its results to be written out */
};

typedef struct {
    Live *live;
    const Case *rows;
    uint64_t last_step; /* input is refused after it */
} Replay;

static const Row *row_ahead(const Replay *replay, size_t ahead, RowKind kind)
{
    const size_t at = live_case(replay->live)->count + ahead;
    return at < replay->rows->count && replay->rows->items[at].kind == kind &&
                   live_steps(replay->live) <= replay->last_step
               ? &replay->rows->items[at]
               : NULL;
}

static bool replay_read(void *context, uint32_t pc, uint32_t address, uint32_t size,
                        uint32_t *value)
{
    (void)pc, (void)address, (void)size;
    const Replay *replay = context;
    const Row *row = row_ahead(replay, 0, ROW_READ);
    if (!row) {
        return false;
    }
    *value = row->value;
    for (size_t i = 1; (row = row_ahead(replay, i, ROW_PREEMPT)); i++) {
        live_preempt(replay->live, row->value);
    }
    return true;
}

static void replay_write(void *context, uint32_t pc, uint32_t address, uint32_t size,
                         uint32_t value)
{
    (void)context, (void)pc, (void)address, (void)size, (void)value;
}

static uint32_t replay_idle(void *context)
{
    const Row *row = row_ahead(context, 0, ROW_IRQ);
    return row ? row->value : 0;
}

/* Fills in the rows used and the steps from reset. Returns whether the run has a proper end. */
static bool replay_rows(Selected *result, const Case *rows, uint64_t last_step,
                        const MemoryMap *map, const ExploreSettings *s)
{
    Replay replay = {.rows = rows, .last_step = last_step};
    const World world = {&replay, replay_read, replay_write, replay_idle, NULL};
    replay.live = live_new(s->image, map, s->cpu, &world, s->idle_functions, s->idle_count);
    const Stop stop = live_run(replay.live, UINT64_MAX);
    *result = (Selected){.steps = live_steps(replay.live)};
    ARRAY_EACH (row, live_case(replay.live)) {
        ARRAY_PUSH(&result->rows, *row);
        result->interrupts += row->kind != ROW_READ;
    }
    live_free(replay.live);
    return stop_is_end(stop);
}

typedef struct {
    const Run *run;
    size_t blocks;
    uint64_t last_step; /* of the last new block */
} Gain;

static Gain best_gain(const Corpus *corpus, const bool *covered)
{
    Gain best = {0};
    ARRAY_EACH (entry, &corpus->entries) {
        Gain gain = {.run = &(*entry)->run};
        ARRAY_EACH (visit, &gain.run->visits) {
            if (!covered[visit->block]) {
                gain.blocks++;
                gain.last_step = visit->step;
            }
        }
        if (run_is_usable(gain.run) && corpus_worth(gain.run, gain.blocks) >
                                           (best.run ? corpus_worth(best.run, best.blocks) : 0)) {
            best = gain;
        }
    }
    return best;
}

static bool all_replay(const Selection *selection, const MemoryMap *map,
                       const ExploreSettings *settings)
{
    bool all = true;
    ARRAY_EACH (selected, selection) {
        Selected again;
        all &= replay_rows(&again, &selected->rows, UINT64_MAX, map, settings);
        ARRAY_FREE(&again.rows);
    }
    return all;
}

/* A page too many would turn some flips' crashes into other verdicts. */
static void drop_unused_additions(Search *search, const Selection *selection,
                                  const ExploreSettings *settings)
{
    Additions *additions = &search->additions;
    for (size_t i = additions->count; i-- > 0;) {
        const Addition tried = additions->items[i];
        additions->items[i] = additions->items[--additions->count];
        widen_map(&search->map, settings->map, additions);
        if (!all_replay(selection, &search->map, settings)) {
            ARRAY_PUSH(additions, tried);
        }
    }
    widen_map(&search->map, settings->map, additions);
}

Selection select_cases(Search *search, const ExploreSettings *settings)
{
    Selection selection = {0};
    bool *covered = alloc_zeroed(search->corpus.holders.count + 1, sizeof *covered);
    size_t total = 0;
    while (selection.count < MOST_CASES) {
        const Gain gain = best_gain(&search->corpus, covered);
        if (!gain.run || 100 * gain.blocks < LEAST_GAIN_PERCENT * total) {
            break;
        }
        const Run *run = gain.run;
        const uint64_t least = run->main_step + (selection.count ? 0 : FIRST_CASE_STEPS);
        const uint64_t wanted = MAX_OF(gain.last_step, run->write_step) + TAIL_STEPS;
        Selected selected;
        replay_rows(&selected, &run->rows, MAX_OF(least, wanted), &search->map, settings);
        selected.steps -= run->main_step;
        selected.new_blocks = gain.blocks;
        ARRAY_PUSH(&selection, selected);
        total += gain.blocks;
        ARRAY_EACH (visit, &run->visits) {
            covered[visit->block] = true;
        }
    }
    free(covered);
    drop_unused_additions(search, &selection, settings);
    return selection;
}

void selection_free(Selection *selection)
{
    ARRAY_EACH (selected, selection) {
        ARRAY_FREE(&selected->rows);
    }
    ARRAY_FREE(selection);
}
