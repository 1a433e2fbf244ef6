#include "host/explore/task.h"

#include "host/explore/mutate.h"

enum {
    TASK_STEPS = 1500000,
    FRESH_STEPS = 30000,
    TAIL_STEPS = 2000, /* after the last gain, for its results to be written out */
};

void worker_init(Worker *worker, const Knowledge *known)
{
    *worker = (Worker){.known = known, .runner = runner_new(known), .solver = solver_new()};
}

void worker_free(Worker *worker)
{
    runner_free(worker->runner);
    solver_free(worker->solver);
    formula_free(&worker->formulas[0]);
    formula_free(&worker->formulas[1]);
    ARRAY_FREE(&worker->script);
    ARRAY_FREE(&worker->variant);
    ARRAY_FREE(&worker->passes);
    ARRAY_FREE(&worker->gained_costs);
    numbering_free(&worker->gained);
}

static bool is_gain(Worker *w, const Arrival *arrival, bool is_usable)
{
    const uint64_t cost = corpus_cost(arrival, is_usable);
    const Feature *feature = corpus_find(&w->known->corpus, arrival->key);
    if (feature) {
        w->passes.items[feature - w->known->corpus.features.items]++;
        if (!corpus_is_cheaper(cost, corpus_cost(&feature->arrival, feature->holder->is_usable))) {
            return false;
        }
    }
    const uint32_t number = numbering_get(&w->gained, arrival->key);
    if (number == w->gained_costs.count) {
        ARRAY_PUSH(&w->gained_costs, UINT64_MAX);
    }
    const bool gains = corpus_is_cheaper(cost, w->gained_costs.items[number]);
    w->gained_costs.items[number] = gains ? cost : w->gained_costs.items[number];
    return gains;
}

static void keep_gains(Worker *w, const Run *run)
{
    Find find = {.is_usable = run_is_usable(run)};
    ARRAY_EACH (arrival, run->arrivals) {
        if (arrival->step <= run->sound_step && is_gain(w, arrival, find.is_usable)) {
            ARRAY_PUSH(&find.gains, *arrival);
        }
    }
    if (find.gains.count) {
        const uint64_t last =
            MAX_OF(find.gains.items[find.gains.count - 1].step, run->course.write_step);
        const size_t cut = tape_cut_at(&run->tape, run->first, last + TAIL_STEPS);
        tape_set(&find.tape, tape_clip(&run->tape, 0, MIN_OF(cut, run->sound_draws)));
        ARRAY_PUSH(&w->task->finds, find);
    }
}

const Run *task_try(Worker *w, Supply supply, uint64_t steps, Formula *formula)
{
    Task *task = w->task;
    supply.random = &w->random;
    Lookout lookout = {.map = &w->known->map};
    const Run *run = runner_try(
        w->runner,
        &(Trial){supply, steps, task->kind != TASK_REPLAY, formula,
                 task->kind <= TASK_FRESH && !task->runs ? widen_look_out : NULL, &lookout});
    widen_note_lookout(&task->misses, run, &lookout);
    task->runs++;
    task->has_started |= run->course.has_started;
    task->has_input |= run->tape.count > 0;
    w->steps += run->steps;
    keep_gains(w, run);
    endings_count(&task->endings, run);
    widen_note(&task->misses, run,
               task->kind == TASK_PLAIN   ? ORIGIN_PLAIN
               : task->kind == TASK_FRESH ? ORIGIN_FRESH
                                          : ORIGIN_VARIED);
    if (formula) {
        models_study(&w->known->models, formula, &run->tape, run->traced_until, &task->lessons);
    }
    return run;
}

bool task_goes_on(const Worker *w)
{
    return w->task->runs < w->task->most_runs && w->steps < TASK_STEPS;
}

size_t task_approach(Worker *w, uint32_t most_bits)
{
    const Arrival *arrival = &w->task->feature->arrival;
    const Tape *tape = &w->task->feature->holder->tape;
    const size_t back = mutate_any_length(&w->random, most_bits);
    const size_t first =
        runner_seek(w->runner, tape, arrival->draws - MIN_OF(back, arrival->draws));
    const size_t last =
        tape_cut_at(tape, first, arrival->step + 512 * mutate_any_length(&w->random, 5));
    tape_set(&w->script, tape_clip(tape, first, last));
    return arrival->draws - MIN_OF(first, arrival->draws);
}

static void run_from_reset(Worker *w)
{
    const Task *task = w->task;
    runner_seek(w->runner, &(Tape){0}, 0);
    if (task->kind == TASK_REPLAY) {
        task_try(w, (Supply){.script = tape_whole(task->tape)}, 0, NULL);
        return;
    }
    do {
        task_try(w, (Supply){.is_plain = task->kind == TASK_PLAIN}, FRESH_STEPS,
                 task->runs ? NULL : &w->formulas[0]);
    } while (task_goes_on(w));
}

void task_run(Worker *w, Task *task)
{
    static void (*const kinds[])(Worker *) = {
        [TASK_PLAIN] = run_from_reset,  [TASK_FRESH] = run_from_reset,
        [TASK_REPLAY] = run_from_reset, [TASK_CAPTURE] = task_capture,
        [TASK_VARY] = task_vary,        [TASK_GRAFT] = task_graft,
        [TASK_TRIM] = task_trim,        [TASK_REPEAT] = task_repeat,
        [TASK_TURN] = task_turn,        [TASK_RESIZE] = task_resize};
    w->task = task;
    w->random = (Random){task->seed};
    w->steps = 0;
    numbering_free(&w->gained);
    w->gained_costs.count = 0;
    while (w->passes.count < w->known->corpus.features.count) {
        ARRAY_PUSH(&w->passes, 0);
    }
    kinds[task->kind](w);
    task->hangs = runner_take_hangs(w->runner);
}
