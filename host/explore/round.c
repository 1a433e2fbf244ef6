#include "host/explore/round.h"

#include <omp.h>

/* A young search gains most from what it has just found, so its rounds are small. */
enum { FEWEST_TASKS = 8, MOST_TASKS = 128, FEATURES_PER_TASK = 96 };

static const struct {
    TaskKind kind;
    uint32_t share, runs;
} mix[] = {
    {TASK_TURN, 36, 32}, {TASK_RESIZE, 12, 48}, {TASK_VARY, 30, 48}, {TASK_GRAFT, 26, 24},
    {TASK_TRIM, 8, 8},   {TASK_REPEAT, 8, 20},  {TASK_FRESH, 1, 4},  {TASK_CAPTURE, 6, 4},
};

void rounds_init(Rounds *rounds, Search *search)
{
    const int threads = search->settings->threads;
    *rounds = (Rounds){.search = search,
                       .random = {random_mix(search->settings->seed) + search->runs},
                       .workers = alloc_zeroed((size_t)threads, sizeof(Worker)),
                       .has_plain_run = search->runs > 0};
}

static void dismiss_workers(Rounds *rounds)
{
    for (int i = 0; i < rounds->search->settings->threads; i++) {
        worker_free(&rounds->workers[i]);
        rounds->workers[i] = (Worker){0};
    }
}

void rounds_free(Rounds *rounds)
{
    dismiss_workers(rounds);
    free(rounds->workers);
    ARRAY_FREE(&rounds->tasks);
}

static size_t pick_row(const Search *search, Random *random)
{
    const size_t rows = COUNT_OF(mix) - (search->known.captures->count ? 0 : 1);
    uint64_t total = 0;
    for (size_t row = 0; row < rows; row++) {
        total += mix[row].share;
    }
    size_t row = 0;
    for (uint64_t left = random_below(random, total); left >= mix[row].share; row++) {
        left -= mix[row].share;
    }
    return row;
}

static Task plan_task(Rounds *rounds)
{
    enum { FIRST_FRESH_RUNS = 16 };
    Corpus *corpus = &rounds->search->known.corpus;
    Task task = {.kind = TASK_FRESH, .seed = random_next(&rounds->random), .most_runs = 2};
    if (corpus->features.count && rounds->search->runs >= FIRST_FRESH_RUNS) {
        const size_t row = pick_row(rounds->search, &rounds->random);
        Feature *feature = &corpus->features.items[corpus_pick(corpus, &rounds->random)];
        feature->picks++;
        task.kind = mix[row].kind;
        task.most_runs = mix[row].runs;
        task.feature = feature;
    }
    return task;
}

static void plan_round(Rounds *rounds, uint64_t most_runs)
{
    const Search *search = rounds->search;
    const size_t wanted =
        MIN_OF(FEWEST_TASKS + search->known.corpus.features.count / FEATURES_PER_TASK, MOST_TASKS);
    rounds->tasks.count = 0;
    if (rounds_are_replaying(rounds)) {
        while (rounds_are_replaying(rounds) && rounds->tasks.count < wanted) {
            ARRAY_PUSH(&rounds->tasks, (Task){.kind = TASK_REPLAY,
                                              .tape = &search->tapes.items[rounds->replayed++]});
        }
    } else if (!rounds->has_plain_run) {
        ARRAY_PUSH(&rounds->tasks,
                   (Task){.kind = TASK_PLAIN, .seed = search->settings->seed, .most_runs = 1});
    } else {
        while (most_runs && rounds->tasks.count < wanted) {
            Task task = plan_task(rounds);
            task.most_runs = (uint32_t)MIN_OF(task.most_runs, most_runs);
            most_runs -= task.most_runs;
            ARRAY_PUSH(&rounds->tasks, task);
        }
    }
}

static void count_passes(Rounds *rounds)
{
    Feature *features = rounds->search->known.corpus.features.items;
    for (int i = 0; i < rounds->search->settings->threads; i++) {
        Worker *worker = &rounds->workers[i];
        for (size_t number = 0; number < worker->passes.count; number++) {
            features[number].runs += worker->passes.items[number];
            worker->passes.items[number] = 0;
        }
    }
}

static void learn_from(Knowledge *known, Task *task)
{
    ARRAY_EACH (find, &task->finds) {
        corpus_offer(&known->corpus, find);
    }
    models_learn(&known->models, &task->lessons);
    ARRAY_EACH (place, &task->hangs) {
        numbering_get(&known->hangs, *place);
    }
    ARRAY_EACH (goal, &task->goals) {
        if (numbering_add(&known->goals, *goal)) {
            ARRAY_PUSH(&known->goal_tries, 0);
        }
        known->goal_tries.items[numbering_get(&known->goals, *goal)]++;
    }
    ARRAY_FREE(&task->finds);
    ARRAY_FREE(&task->lessons);
    ARRAY_FREE(&task->hangs);
    ARRAY_FREE(&task->goals);
}

static Widening widen_for(Rounds *rounds, Task *task)
{
    Search *search = rounds->search;
    Widening most = NOT_WIDENED;
    ARRAY_EACH (miss, &task->misses) {
        const Widening widening =
            widen_after(&search->additions, &search->sightings, &search->known.map,
                        explored_firmware(search->settings), miss);
        if (widening) {
            dismiss_workers(rounds);
            search_remap(search);
        }
        most = MAX_OF(most, widening);
    }
    ARRAY_FREE(&task->misses);
    return most;
}

static Widening take_in(Rounds *rounds, Task *task)
{
    Search *search = rounds->search;
    const Widening widening = widen_for(rounds, task);
    learn_from(&search->known, task);
    search->has_started |= task->has_started;
    search->has_input |= task->has_input;
    /* The plain run starts again for as long as it makes the map grow. */
    if (task->kind == TASK_REPLAY || (task->kind == TASK_PLAIN && widening)) {
        endings_free(&task->endings);
    } else {
        endings_merge(&search->endings, &task->endings);
        search->runs += task->runs;
        rounds->has_plain_run = true;
    }
    return widening;
}

void rounds_run_one(Rounds *rounds, uint64_t most_runs)
{
    Search *search = rounds->search;
    plan_round(rounds, most_runs);
#pragma omp parallel for schedule(dynamic) num_threads(search->settings->threads)
    for (size_t i = 0; i < rounds->tasks.count; i++) {
        Worker *worker = &rounds->workers[omp_get_thread_num()];
        if (!worker->runner) {
            worker_init(worker, &search->known);
        }
        task_run(worker, &rounds->tasks.items[i]);
    }
    count_passes(rounds);
    bool has_changed = false;
    ARRAY_EACH (task, &rounds->tasks) {
        has_changed |= take_in(rounds, task) == WIDENED_AND_CHANGED;
    }
    if (has_changed) {
        search_forget_runs(search);
        endings_free(&search->endings);
        rounds->replayed = 0;
    }
    corpus_sweep(&search->known.corpus, &search->known.firmware);
}
