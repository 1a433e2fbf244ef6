/* Runs a faulty run, or a pack of them, until it ends or can sleep at a checkpoint. Which
 * checkpoint that is affects only speed: any state is the reference's there, plus a difference. */
#include "sim/judge.h"
#include "sim/sweep/internal.h"
#include "sim/sweep/orbit.h"
#include "sim/thumb/quick.h"

enum {
    LONGEST_STRIDE = 64,
    LONGEST_PACK_STRIDE = 256,
    /* Veterans wake up to this many checkpoints early, to meet others. */
    MEETING_STRIDE = 8,
    LEAST_PACK_STRIDE = 8,
};

/* Where a burst means to stop. */
typedef struct {
    uint32_t checkpoint;
    uint32_t stride;
    uint64_t step;      /* UINT64_MAX past the last checkpoint */
    bool has_missed;    /* so any checkpoint will do */
    int32_t write_lead; /* as last known */
} Aim;

static void aim_at(Aim *aim, const Timeline *timeline, uint32_t checkpoint)
{
    aim->checkpoint = checkpoint;
    aim->step = checkpoint < timeline->checkpoints.count
                    ? timeline->checkpoints.items[checkpoint].step
                    : UINT64_MAX;
}

static void aim_on(Aim *aim, const Sweep *sweep, uint32_t after)
{
    do {
        after = (after | (aim->stride - 1)) + 1;
        aim_at(aim, sweep->timeline, after);
    } while (aim->step <= sweep->machine.state.steps);
}

static Aim first_aim(const Sweep *sweep, uint32_t stride)
{
    Aim aim = {.stride = stride, .write_lead = sweep->write_lead};
    aim_on(&aim, sweep, sweep->position);
    return aim;
}

/* If the machine can be kept as a difference from this checkpoint, gives it that one's clock. */
static bool align(Sweep *sweep, uint32_t number)
{
    if (number == NO_CHECKPOINT || number <= sweep->position) {
        return false;
    }
    const Checkpoint *checkpoint = &sweep->timeline->checkpoints.items[number];
    State *state = &sweep->machine.state;
    const Cpu *cpu = &state->cpu;
    if (cpu->r[REG_PC] != checkpoint->cpu.r[REG_PC] || state->cursor != checkpoint->cursor ||
        state->reads != checkpoint->reads || cpu->it != checkpoint->cpu.it ||
        cpu->exclusive != checkpoint->cpu.exclusive ||
        cpu->word[REG_MASKS] != checkpoint->cpu.word[REG_MASKS] ||
        cpu->exception != checkpoint->cpu.exception || !machine_is_settled(&sweep->machine)) {
        return false;
    }
    const uint64_t deadline =
        checkpoint->quiet_since + judge_quiet_limit(sweep->timeline->reference, state->writes);
    if ((state->steps != checkpoint->step && !(state->outcome.flags & FLAG_PATH)) ||
        (state->writes != checkpoint->writes && !(state->outcome.flags & FLAG_WRITE)) ||
        state->deadline - state->steps != deadline - checkpoint->step) {
        return false;
    }
    state->steps = checkpoint->step;
    state->deadline = deadline;
    return true;
}

static uint32_t entry_or_none(const Words *checkpoints, uint32_t index)
{
    return index < checkpoints->count ? checkpoints->items[index] : NO_CHECKPOINT;
}

/* After an advance: the checkpoint to sleep at, or NO_CHECKPOINT to go on. */
static inline uint32_t arrive(Sweep *sweep, Aim *aim, uint32_t reads, uint32_t writes)
{
    const Timeline *timeline = sweep->timeline;
    const State *state = &sweep->machine.state;
    if (state->reads != reads || state->writes != writes) {
        const uint32_t met = state->reads != reads
                                 ? entry_or_none(&timeline->after_read, state->reads - 1)
                                 : entry_or_none(&timeline->after_write,
                                                 state->writes - 1 - (uint32_t)aim->write_lead);
        if (align(sweep, met)) {
            aim->write_lead = (int32_t)(state->writes - timeline->checkpoints.items[met].writes);
            return met >= aim->checkpoint || aim->has_missed ? met : NO_CHECKPOINT;
        }
    }
    if (state->steps >= aim->step) {
        if (align(sweep, aim->checkpoint)) {
            return aim->checkpoint;
        }
        aim->has_missed = true;
        aim->stride = MIN_OF(2 * aim->stride, NO_CHECKPOINT / 2 + 1);
        aim_on(aim, sweep, aim->checkpoint);
    }
    return NO_CHECKPOINT;
}

static Pace next_pace(Pace pace, uint32_t checkpoint, uint32_t due, uint32_t longest)
{
    const bool slept = due - checkpoint > pace.stride;
    pace.stride =
        (uint16_t)(slept ? MAX_OF(pace.stride / 2U, 1) : MIN_OF(2U * pace.stride, longest));
    pace.wakes = (uint16_t)MIN_OF(pace.wakes + 1, VETERAN_WAKES);
    return pace;
}

/* Its state holds at every checkpoint from `since` to `due`. */
static void put_to_sleep(Sweep *sweep, Group *group, uint32_t since)
{
    uint32_t wake = group->due;
    if (sweep->pack && group->pace.wakes >= VETERAN_WAKES) {
        for (uint32_t stride = MEETING_STRIDE; (wake = group->due & ~(stride - 1)) < since;) {
            stride /= 2;
        }
    }
    agenda_add(&sweep->agenda, group, wake);
}

static int32_t lead_at(const Sweep *sweep, uint32_t checkpoint)
{
    return (int32_t)(sweep->machine.state.writes -
                     sweep->timeline->checkpoints.items[checkpoint].writes);
}

static void sleep_alone(Sweep *sweep, uint32_t node, Pace pace, uint32_t checkpoint)
{
    Capture *capture = &sweep->capture;
    const int32_t lead = lead_at(sweep, checkpoint);
    sweep->work.sleeps++;
    sweep->lineage.items[node].outcome = sweep->machine.state.outcome;
    capture_machine(capture, &sweep->machine, sweep->position, checkpoint);
    const uint32_t due = waker_find(&sweep->waker, checkpoint, lead, &capture->differences);
    if (due == NO_CHECKPOINT) {
        return;
    }
    const uint32_t hash = sweep->shares ? agenda_hash(capture, due, lead) : 0;
    Group *twin = hash ? agenda_find_twin(&sweep->agenda, capture, hash, due, lead) : NULL;
    if (twin) {
        /* More twins are likely to come, and they can find it only while it sleeps alone. */
        twin->node = lineage_join(&sweep->lineage, twin->node, node);
        twin->pace = (Pace){.stride = 1};
        return;
    }
    Group *group = group_new(&capture->differences);
    group->node = node;
    group->hash = hash;
    group->due = due;
    group->write_lead = lead;
    group->pace = next_pace(pace, checkpoint, due, LONGEST_STRIDE);
    /* Sleeping costs about as much for each row as a few steps do. */
    while (4U * group->pace.stride < group->row_count && group->pace.stride < UINT16_MAX / 2) {
        group->pace.stride *= 2;
    }
    put_to_sleep(sweep, group, checkpoint);
}

void burst_alone(Sweep *sweep, uint32_t node, Pace pace)
{
    Machine *m = &sweep->machine;
    State *state = &m->state;
    state->outcome =
        outcome_so_far(state->outcome.flags | sweep->lineage.items[node].outcome.flags);
    Aim aim = first_aim(sweep, pace.stride);
    Orbit orbit;
    orbit_begin(&orbit);
    uint64_t made = 0;
    uint32_t checkpoint = NO_CHECKPOINT;
    while (!state->stop && checkpoint == NO_CHECKPOINT) {
        const uint32_t reads = state->reads, writes = state->writes;
        const uint64_t steps = state->steps;
        quick_advance(
            m, MIN_OF(aim.step, steps + (orbit.next_look > made ? orbit.next_look - made : 1)));
        made += state->steps - steps;
        if (state->outcome.flags == FLAG_ALL) {
            machine_stop(m, STOP_DECIDED);
        }
        orbit_watch(&orbit, m, made);
        checkpoint = state->stop ? NO_CHECKPOINT : arrive(sweep, &aim, reads, writes);
    }
    orbit_end(&orbit);
    sweep->work.steps += made;
    if (state->stop) {
        sweep->lineage.items[node].outcome = judge_outcome(m);
    } else {
        sleep_alone(sweep, node, pace, checkpoint);
    }
}

static void sleep_pack(Sweep *sweep, Pace pace, uint32_t checkpoint)
{
    Capture *capture = &sweep->capture;
    const int32_t lead = lead_at(sweep, checkpoint);
    const Differences *columns = pack_seal(sweep->pack);
    sweep->work.sleeps++;
    capture_lanes(capture, &sweep->machine, sweep->position, checkpoint, columns, sweep->kernels,
                  pack_width(sweep->pack));
    const uint32_t due = waker_find(&sweep->waker, checkpoint, lead, &capture->differences);
    if (due == NO_CHECKPOINT) {
        pack_empty(sweep->pack);
        return;
    }
    Group *group = pack_into_group(sweep->pack, &capture->differences);
    if (group) {
        group->due = due;
        group->write_lead = lead;
        group->pace = pace;
        group->pace.stride = (uint16_t)MIN_OF(2U * pace.stride, LONGEST_PACK_STRIDE);
        put_to_sleep(sweep, group, checkpoint);
    }
}

static void run_pack(Sweep *sweep, Pace pace)
{
    const Timeline *timeline = sweep->timeline;
    const State *state = &sweep->machine.state;
    Aim aim = first_aim(sweep, MAX_OF(pace.stride, LEAST_PACK_STRIDE));
    while (!state->stop) {
        const uint32_t reads = state->reads, writes = state->writes;
        const uint64_t steps = state->steps;
        const uint32_t width = pack_width(sweep->pack);
        const PackStatus status = pack_advance(sweep->pack, aim.step);
        sweep->work.pack_steps += state->steps - steps;
        sweep->work.lane_steps += (state->steps - steps) * width;
        if (status == PACK_GONE) {
            return;
        }
        uint32_t checkpoint = state->stop ? NO_CHECKPOINT : arrive(sweep, &aim, reads, writes);
        if (checkpoint == NO_CHECKPOINT && status != PACK_PAUSED) {
            const uint32_t last = timeline_checkpoint_at(timeline, state->steps);
            aim_at(&aim, timeline, last + 1);
            checkpoint = status == PACK_AT_IDLE_TEST && align(sweep, last) ? last : NO_CHECKPOINT;
        }
        if (checkpoint != NO_CHECKPOINT) {
            sleep_pack(sweep, pace, checkpoint);
            return;
        }
        if (status == PACK_AT_IDLE_TEST) {
            pack_dissolve(sweep->pack);
            return;
        }
    }
    pack_finish(sweep->pack);
}

static void resume(Sweep *sweep, const Split *split)
{
    machine_restore(&sweep->machine, &split->snapshot);
    sweep->machine.waits = split->waits;
    sweep->machine.pc = split->pc;
}

static void run_split_lanes(Sweep *sweep, const Split *split)
{
    for (uint32_t lane = 0; lane < split->group->lanes; lane++) {
        const uint32_t node = group_node(split->group, lane);
        if (node == NO_NODE) {
            continue;
        }
        resume(sweep, split);
        group_apply_lane(split->group, lane, &sweep->machine);
        if (split->in_step) {
            machine_end_step(&sweep->machine, &split->insn);
        }
        burst_alone(sweep, node, (Pace){.stride = MEETING_STRIDE, .wakes = VETERAN_WAKES});
    }
    group_free(split->group, &sweep->pool);
}

void burst_pack(Sweep *sweep, Pace pace)
{
    if (pack_depart(sweep->pack, NULL)) {
        run_pack(sweep, pace);
    }
    /* The latest split comes first, since the undo log can only go back. */
    for (Split split; pack_take_split(sweep->pack, &split);) {
        if (!split.stay_together) {
            run_split_lanes(sweep, &split);
            continue;
        }
        resume(sweep, &split);
        pack_board(sweep->pack, &split.group, 1);
        if (pack_depart(sweep->pack, &split)) {
            run_pack(sweep, pace);
        }
    }
}
