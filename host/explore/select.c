/* Greedy set cover. Every case pays for start-up again, so before the next is begun, the one at
 * hand tries to go on with the parts of other inputs that led to blocks still missing. */
#include "host/explore/select.h"

#include <omp.h>

#include "host/explore/replay.h"

enum {
    FIRST_CASE_STEPS = 60000, /* at least, if the firmware runs that long */
    GRAFTED_STEPS = 200000,   /* for one case: a campaign's cost grows faster than a case */
    CASE_COST = 300000,       /* in steps, of one more case */
    TAIL_STEPS = 2000,        /* after the last new block, for its results to be written out */
    MOST_FAILED_GRAFTS = 4,   /* for one block */
    DELAY_STEPS = 100000,     /* without input, which do not count for the first case */
    PADDING_TRIES = 32,
};

typedef struct {
    Tape tape;
    Arrivals missing; /* its first arrival at each block that no case has yet */
    uint64_t write_step;
} Candidate;

typedef struct {
    uint32_t cases; /* that run it */
    uint32_t failed_grafts;
    size_t failed_in; /* the latest case, plus 1 */
} Block;

typedef struct {
    Search *search;
    Runner *runner;
    Listing *listing;
    Random random;
    ARRAY(Candidate) candidates;
    Numbering numbers;
    ARRAY(Block) blocks;
    Selection selection;
    Tape tape; /* the case at hand */
    uint64_t start_step, end_step, last_grafted_step;
} Selector;

static Block *block_of(Selector *s, const Arrival *arrival)
{
    if (numbering_add(&s->numbers, arrival->block)) {
        ARRAY_PUSH(&s->blocks, (Block){0});
    }
    return &s->blocks.items[numbering_get(&s->numbers, arrival->block)];
}

static const Run *go_on(Runner *runner, Random *random, Clip script, uint64_t steps)
{
    return runner_try(runner,
                      &(Trial){.supply = {.script = script, .random = random}, .steps = steps});
}

/* The caller frees them. */
static Arrivals list_blocks(const Selector *s, const Run *run)
{
    Arrivals blocks = {0};
    Numbering targets = {0}, seen = {0};
    Addresses ahead = {0};
    ARRAY_EACH (arrival, run->arrivals) {
        ahead.count = 0;
        if (arrival->step <= run->sound_step && numbering_add(&targets, arrival->block)) {
            listing_blocks_to_branch(s->listing, arrival->block, &ahead);
        }
        ARRAY_EACH (block, &ahead) {
            if (numbering_add(&seen, *block)) {
                ARRAY_PUSH(
                    &blocks,
                    (Arrival){.block = *block, .step = arrival->step, .draws = arrival->draws});
            }
        }
    }
    ARRAY_FREE(&ahead);
    numbering_free(&seen);
    numbering_free(&targets);
    return blocks;
}

static const Run *run_whole(Runner *runner, const Tape *tape)
{
    runner_seek(runner, tape, 0);
    return go_on(runner, &(Random){0}, tape_whole(tape), 0);
}

static void find_candidates(Selector *s)
{
    const Search *search = s->search;
    s->candidates.items = alloc_zeroed(search->tapes.count + 1, sizeof(Candidate));
    s->candidates.count = search->tapes.count;
#pragma omp parallel num_threads(search->settings->threads)
    {
        Runner *runner = runner_new(&search->known);
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < search->tapes.count; i++) {
            const Run *run = run_whole(runner, &search->tapes.items[i]);
            Candidate *candidate = &s->candidates.items[i];
            if (run_is_usable(run)) {
                *candidate = (Candidate){{0}, list_blocks(s, run), run->course.write_step};
                tape_set(&candidate->tape, tape_clip(&run->tape, 0, run->sound_draws));
            }
        }
        runner_free(runner);
    }
}

static void forget_covered(Selector *s, Arrivals *arrivals)
{
    size_t kept = 0;
    ARRAY_EACH (arrival, arrivals) {
        if (!block_of(s, arrival)->cases) {
            arrivals->items[kept++] = *arrival;
        }
    }
    arrivals->count = kept;
}

static uint32_t last_step(const Arrivals *arrivals)
{
    return arrivals->count ? arrivals->items[arrivals->count - 1].step : 0;
}

static int compare_candidates(const void *left, const void *right)
{
    const Arrivals *a = &((const Candidate *)left)->missing,
                   *b = &((const Candidate *)right)->missing;
    const uint64_t first = a->count * (last_step(b) + (uint64_t)CASE_COST),
                   second = b->count * (last_step(a) + (uint64_t)CASE_COST);
    return (first < second) - (first > second);
}

static void free_candidate(Candidate *candidate)
{
    ARRAY_FREE(&candidate->tape);
    ARRAY_FREE(&candidate->missing);
}

/* The one that adds the most for its cost comes first. */
static void rank_candidates(Selector *s)
{
    ARRAY_EACH (candidate, &s->candidates) {
        forget_covered(s, &candidate->missing);
    }
    qsort(s->candidates.items, s->candidates.count, sizeof(Candidate), compare_candidates);
    while (s->candidates.count && !s->candidates.items[s->candidates.count - 1].missing.count) {
        free_candidate(&s->candidates.items[--s->candidates.count]);
    }
}

/* Makes the run, up to a little after this step, the case at hand. */
static bool adopt(Selector *s, const Run *run, uint64_t step)
{
    const size_t cut =
        MIN_OF(tape_cut_at(&run->tape, run->first, step + TAIL_STEPS), run->sound_draws);
    const Clip clip = tape_clip(&run->tape, 0, cut);
    if (s->search->settings->plan->flavors.count > 1 &&
        !replay_on_all(s->search, clip, NULL, &(Error){0})) {
        return false;
    }
    s->start_step = run->course.start_step;
    s->end_step = cut < run->sound_draws ? run->tape.items[cut].step - 1 : run->sound_step;
    Arrivals blocks = list_blocks(s, run);
    ARRAY_EACH (arrival, &blocks) {
        block_of(s, arrival)->cases |= arrival->step <= s->end_step;
    }
    ARRAY_FREE(&blocks);
    tape_set(&s->tape, clip);
    runner_seek(s->runner, &s->tape, cut);
    return true;
}

static bool try_graft(Selector *s, Clip part)
{
    const Run *run =
        go_on(s->runner, &s->random, part, clip_steps(part) + 2 * (uint64_t)TAIL_STEPS);
    Keys hangs = runner_take_hangs(s->runner);
    ARRAY_EACH (place, &hangs) {
        numbering_get(&s->search->known.hangs, *place);
    }
    ARRAY_FREE(&hangs);
    Arrivals gains = list_blocks(s, run);
    forget_covered(s, &gains);
    const bool is_grafted = gains.count && run->lasted &&
                            last_step(&gains) <= s->last_grafted_step &&
                            adopt(s, run, last_step(&gains));
    ARRAY_FREE(&gains);
    return is_grafted;
}

static void graft(Selector *s, Candidate *donor)
{
    forget_covered(s, &donor->missing);
    if (!donor->missing.count) {
        return;
    }
    const Arrival first = donor->missing.items[0];
    const size_t this_case = s->selection.cases.count + 1;
    if (block_of(s, &first)->failed_in == this_case ||
        block_of(s, &first)->failed_grafts == MOST_FAILED_GRAFTS) {
        return;
    }
    const size_t end =
        tape_cut_at(&donor->tape, first.draws, last_step(&donor->missing) + TAIL_STEPS);
    for (size_t back = 4; back < 3 * (size_t)first.draws + 5; back *= 3) {
        const Clip part = tape_clip(&donor->tape, first.draws - MIN_OF(back, first.draws), end);
        if (s->end_step + clip_steps(part) > s->last_grafted_step) {
            return;
        }
        if (try_graft(s, part) && block_of(s, &first)->cases) {
            return;
        }
    }
    block_of(s, &first)->failed_in = this_case;
    block_of(s, &first)->failed_grafts++;
}

/* The first case is often the only one used, and should show the firmware well past its start-up.
 */
static void pad(Selector *s)
{
    uint64_t settled = s->start_step;
    uint32_t previous = 0;
    ARRAY_EACH (draw, &s->tape) {
        if (draw->step - previous > DELAY_STEPS) {
            settled = MAX_OF(settled, draw->step);
        }
        previous = draw->step;
    }
    const uint64_t wanted = settled + FIRST_CASE_STEPS;
    for (uint32_t tries = 0; tries < PADDING_TRIES && s->end_step <= wanted; tries++) {
        const uint64_t missing = wanted + 2 - s->end_step;
        const Run *run = go_on(s->runner, &s->random, (Clip){0}, missing >> tries % 4);
        if (run->lasted && run->sound_step > s->end_step) {
            adopt(s, run, run->sound_step);
        }
    }
}

static void make_case(Selector *s)
{
    Candidate *best = s->candidates.items;
    const bool is_adopted = adopt(s, run_whole(s->runner, &best->tape),
                                  MAX_OF(last_step(&best->missing), best->write_step));
    best->missing.count = 0;
    if (!is_adopted) {
        s->selection.dropped++;
        return;
    }
    s->last_grafted_step = s->end_step + GRAFTED_STEPS;
    rank_candidates(s);
    ARRAY_EACH (donor, &s->candidates) {
        graft(s, donor);
    }
    if (s->selection.cases.count == 0) {
        pad(s);
    }
    ARRAY_PUSH(&s->selection.cases, s->tape);
    s->tape = (Tape){0};
}

/* Later cases may between them run all that an earlier one does. */
static void drop_needless(Selector *s)
{
    Tapes *cases = &s->selection.cases;
    Arrivals *lists = alloc_zeroed(cases->count + 1, sizeof *lists);
    s->blocks.count = 0;
    numbering_free(&s->numbers);
    for (size_t i = 0; i < cases->count; i++) {
        lists[i] = list_blocks(s, run_whole(s->runner, &cases->items[i]));
        ARRAY_EACH (arrival, &lists[i]) {
            block_of(s, arrival)->cases++;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < cases->count; i++) {
        bool is_needed = i == 0;
        ARRAY_EACH (arrival, &lists[i]) {
            is_needed |= block_of(s, arrival)->cases == 1;
        }
        ARRAY_EACH (arrival, &lists[i]) {
            block_of(s, arrival)->cases -= !is_needed;
        }
        if (is_needed) {
            cases->items[kept++] = cases->items[i];
        } else {
            ARRAY_FREE(&cases->items[i]);
        }
        ARRAY_FREE(&lists[i]);
    }
    cases->count = kept;
    free(lists);
}

Selection select_cases(Search *search)
{
    /* A search that is resumed with nothing left to do knows no hangs, and must select the same. */
    numbering_free(&search->known.hangs);
    Selector s = {
        .search = search, .runner = runner_new(&search->known), .random = {search->settings->seed}};
    /* By the end of any usable input, start-up has copied its code to RAM. */
    Runner *started = runner_new(&search->known);
    runner_seek(started, search->tapes.count ? search->tapes.items : &(Tape){0}, SIZE_MAX);
    s.listing = listing_new(&search->known.firmware, runner_memory(started));
    find_candidates(&s);
    for (rank_candidates(&s); s.candidates.count; rank_candidates(&s)) {
        make_case(&s);
    }
    drop_needless(&s);
    listing_free(s.listing);
    runner_free(started);
    runner_free(s.runner);
    ARRAY_FREE(&s.candidates);
    ARRAY_FREE(&s.blocks);
    numbering_free(&s.numbers);
    return s.selection;
}

void selection_free(Selection *selection)
{
    ARRAY_EACH (tape, &selection->cases) {
        ARRAY_FREE(tape);
    }
    ARRAY_FREE(&selection->cases);
}
