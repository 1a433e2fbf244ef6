#include "host/explore/select.h"

#include <math.h>

enum {
    MOST_CASES = 4,
    LEAST_GAIN_PERCENT = 2,   /* every case costs a campaign of its own */
    DOUBLING_PERCENT = 4,     /* of all blocks: what a case must gain by being twice as long */
    FIRST_CASE_STEPS = 60000, /* at least, if the firmware runs that long */
    TAIL_STEPS = 2000,        /* after the last new block, for its results to be written out */
};

/* A run up to one of its cuts. */
typedef struct {
    const Run *run;
    const Cut *cut;
    size_t blocks; /* not yet covered */
    double score;
} Candidate;

typedef struct {
    bool *covered;
    size_t all_blocks;
    bool is_first;
} Goal;

static double score(const Goal *goal, size_t blocks, uint64_t steps)
{
    const double doublings = log2(1 + (double)steps / (double)FIRST_CASE_STEPS);
    const double net =
        (double)blocks - doublings * (double)(DOUBLING_PERCENT * goal->all_blocks) / 100;
    /* The first case is often the only one used, and should show the firmware past its start-up. */
    return goal->is_first && steps < FIRST_CASE_STEPS ? net - (double)blocks / 3 : net;
}

/* A block counts once the run has gone on a little, or has come to its end. */
static void weigh_cuts(Candidate *best, const Run *run, const Goal *goal)
{
    size_t settled = 0;
    size_t blocks = 0;
    ARRAY_EACH (cut, &run->cuts) {
        const bool is_last = cut == &run->cuts.items[run->cuts.count - 1];
        for (; settled < cut->visits &&
               (is_last || run->visits.items[settled].step + TAIL_STEPS <= cut->step);
             settled++) {
            blocks += !goal->covered[run->visits.items[settled].block];
        }
        if (blocks && cut->step > run->write_step) {
            const Candidate candidate = {run, cut, blocks,
                                         score(goal, blocks, cut->step - run->main_step)};
            *best = !best->run || candidate.score > best->score ? candidate : *best;
        }
    }
}

static Selected take(const Candidate *candidate, Goal *goal)
{
    const Run *run = candidate->run;
    Selected selected = {0};
    for (size_t i = 0; i < candidate->cut->rows; i++) {
        ARRAY_PUSH(&selected.rows, run->rows.items[i]);
        selected.interrupts += run->rows.items[i].kind != ROW_READ;
    }
    for (size_t i = 0; i < candidate->cut->visits; i++) {
        selected.new_blocks += !goal->covered[run->visits.items[i].block];
        goal->covered[run->visits.items[i].block] = true;
    }
    goal->is_first = false;
    return selected;
}

Selection select_cases(const Corpus *corpus)
{
    Selection selection = {0};
    Goal goal = {alloc_zeroed(corpus->blocks.count + 1, sizeof(bool)), corpus->block_count, true};
    while (selection.count < MOST_CASES) {
        Candidate best = {0};
        ARRAY_EACH (entry, &corpus->entries) {
            if (run_is_usable(&(*entry)->run)) {
                weigh_cuts(&best, &(*entry)->run, &goal);
            }
        }
        if (!best.run ||
            (!goal.is_first && 100 * best.blocks < LEAST_GAIN_PERCENT * goal.all_blocks)) {
            break;
        }
        ARRAY_PUSH(&selection, take(&best, &goal));
    }
    free(goal.covered);
    return selection;
}

void selection_free(Selection *selection)
{
    ARRAY_EACH (selected, selection) {
        ARRAY_FREE(&selected->rows);
    }
    ARRAY_FREE(selection);
}
