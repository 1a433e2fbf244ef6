/* host/explore/runner.h: plays the outside world. It goes to a point of a known input, and then
 * tries many ways on from a snapshot there. One thread uses one Runner. */
#pragma once
#include "host/explore/knowledge.h"

typedef struct {
    Supply supply;
    /* It ends at the first request for input after so many steps, unless it is still following its
     * script or, with `is_curious`, has just found something. */
    uint64_t steps;
    bool is_curious;
    Formula *formula;   /* to fill; or NULL */
    Observer *observer; /* or NULL */
    void *observer_context;
} Trial;

/* How far a run has come. */
typedef struct {
    uint64_t start_step; /* of the arrival at main, or else reset */
    uint64_t write_step; /* of the first MMIO write from then on */
    bool has_started, has_written;
    uint64_t input_step, interrupt_step, busy_steps;
    uint32_t input_pc;
    uint32_t ignored_interrupts;
    size_t waking_draws; /* the sound part before those */
    uint64_t waking_step;
    uint32_t last_branch;
    uint64_t blocks, input_blocks, interrupts;
} Course;

typedef struct {
    Tape tape;                /* from reset */
    size_t first;             /* the draws before the snapshot */
    const Arrivals *arrivals; /* after it; one may come again */
    Course course;
    uint64_t steps; /* after the snapshot */
    uint64_t traced_until;

    /* The part that is a case: all, or what came before the last input of a crash or a hang. */
    size_t sound_draws;
    uint64_t sound_step;

    bool lasted; /* it would have gone on */
    Stop stop;   /* STOP_HANG if it went on without asking for input */
    uint32_t pc, fault_address, exception;
    bool was_entering; /* an exception */
    bool could_be_interrupted;
} Run;

static inline bool run_is_usable(const Run *run)
{
    return run->course.has_written && run->course.write_step <= run->sound_step;
}

typedef struct Runner Runner;

/* The knowledge must outlive it, and keep its map. */
Runner *runner_new(const Knowledge *known);
void runner_free(Runner *runner); /* accepts NULL */

/* Takes the snapshot after about so many draws of a tape that a run has made. Returns how many. */
size_t runner_seek(Runner *runner, const Tape *tape, size_t draws);
/* Valid until the next call. */
const Run *runner_try(Runner *runner, const Trial *trial);
/* How often the last run took this edge after the snapshot. */
uint32_t runner_count(const Runner *runner, const Arrival *edge);
/* As the last run left it. */
const Memory *runner_memory(Runner *runner);

/* The places of the hangs since the last call, for Knowledge.hangs. The caller frees them. */
typedef ARRAY(uint64_t) Keys;
Keys runner_take_hangs(Runner *runner);
