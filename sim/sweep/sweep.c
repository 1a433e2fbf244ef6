#include "sim/judge.h"
#include "sim/sweep/internal.h"
#include "sim/thumb/quick.h"

Sweep *sweep_new(const Timeline *timeline, bool shares, const LaneKernels *kernels)
{
    Sweep *sweep = alloc_zeroed(1, sizeof *sweep);
    sweep->timeline = timeline;
    sweep->shares = shares;
    sweep->kernels = kernels;
    judge_init_machine(&sweep->machine, timeline->reference);
    sweep->machine.classify = quick_classify;
    capture_init(&sweep->capture, timeline);
    waker_init(&sweep->waker, timeline);
    agenda_init(&sweep->agenda, (uint32_t)timeline->checkpoints.count);
    sweep->pack =
        kernels ? pack_new(&sweep->machine, &sweep->lineage, &sweep->pool, kernels) : NULL;
    return sweep;
}

void sweep_free(Sweep *sweep)
{
    if (sweep) {
        pack_free(sweep->pack);
        column_pool_free(&sweep->pool);
        agenda_free(&sweep->agenda);
        waker_free(&sweep->waker);
        capture_free(&sweep->capture);
        machine_free(&sweep->machine);
        ARRAY_FREE(&sweep->lineage);
        ARRAY_FREE(&sweep->riders);
        ARRAY_FREE(&sweep->candidates);
        ARRAY_FREE(&sweep->fork.takings);
        free(sweep);
    }
}

/* Changes invert bits, so they go either way and in any order. */
static void move_to(Sweep *sweep, uint32_t checkpoint)
{
    const Timeline *timeline = sweep->timeline;
    Memory *memory = &sweep->machine.memory;
    const uint32_t here = timeline->checkpoints.items[sweep->position].changes;
    const uint32_t there = timeline->checkpoints.items[checkpoint].changes;
    memory_undo(memory, 0);
    for (uint32_t i = MIN_OF(here, there); i < MAX_OF(here, there); i++) {
        const Change change = timeline->changes.items[i];
        memory_put_word(memory, change.offset, memory_word(memory, change.offset) ^ change.bits);
    }
    sweep->position = checkpoint;
}

/* Starts the flips of the interval at `position`. Returns the first site after it. */
static size_t start_flips(Sweep *sweep, const Site *sites, size_t next, size_t count)
{
    const Timeline *timeline = sweep->timeline;
    Machine *m = &sweep->machine;
    const uint32_t end = sweep->position + 1 < timeline->checkpoints.count
                             ? timeline->checkpoints.items[sweep->position + 1].step
                             : UINT32_MAX;
    sweep_reset_machine(sweep, 0);
    while (next < count && sites[next].step < end) {
        const uint32_t step = sites[next].step;
        sweep->work.steps += step - m->state.steps;
        quick_run(m, step);
        machine_save(m, &sweep->fork);
        for (; next < count && sites[next].step == step; next++) {
            machine_arm(m, sites[next].flip);
            burst_alone(sweep, (Run){.node = (uint32_t)next, .pace.stride = 1});
            machine_restore(m, &sweep->fork);
        }
    }
    return next;
}

static void sweep_once(Sweep *sweep, const Site *sites, size_t count, Outcome *outcomes)
{
    const Timeline *timeline = sweep->timeline;
    const uint32_t end = (uint32_t)timeline->checkpoints.count;
    lineage_reset(&sweep->lineage, count);
    sweep->riders.count = 0;
    uint32_t from = 0;
    for (size_t next = 0;;) {
        const uint32_t flips_at =
            next < count ? timeline_checkpoint_at(timeline, sites[next].step) : end;
        while ((from = agenda_next(&sweep->agenda, from, MIN_OF(flips_at + 1, end))) <
               MIN_OF(flips_at + 1, end)) {
            move_to(sweep, from);
            sweep_rouse(sweep);
        }
        if (next == count) {
            break;
        }
        move_to(sweep, flips_at);
        next = start_flips(sweep, sites, next, count);
    }
    for (uint32_t site = 0; site < count; site++) {
        outcomes[site] = lineage_outcome(&sweep->lineage, site);
    }
}

void sweep_run(Sweep *sweep, const Site *sites, size_t count, Outcome *outcomes)
{
    sweep->allows_riders = sweep->shares;
    sweep_once(sweep, sites, count, outcomes);
    sweep->work.riders += sweep->riders.count;
    ARRAY(Site) undecided = {0};
    for (size_t i = 0; sweep->riders.count && i < count; i++) {
        if (outcomes[i].flags & FLAG_UNDECIDED) {
            ARRAY_PUSH(&undecided, sites[i]);
        }
    }
    if (undecided.count) {
        Outcome *again = alloc_zeroed(undecided.count, sizeof *again);
        sweep->allows_riders = false;
        sweep_once(sweep, undecided.items, undecided.count, again);
        for (size_t i = 0, next = 0; i < count; i++) {
            outcomes[i] = outcomes[i].flags & FLAG_UNDECIDED ? again[next++] : outcomes[i];
        }
        free(again);
    }
    ARRAY_FREE(&undecided);
}

EngineWork sweep_take_work(Sweep *sweep)
{
    const EngineWork work = sweep->work;
    sweep->work = (EngineWork){0};
    return work;
}
