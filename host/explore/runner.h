/* host/explore/runner.h: runs the firmware from reset on one input, playing the outside world.
 * It remembers from run to run what it has learned about loops. */
#pragma once
#include "host/explore/input.h"
#include "sim/input/case.h"
#include "sim/machine.h"

/* A run's first arrival at a block. Blocks are numbered from 0, the same in all runs. */
typedef struct {
    uint32_t block;
    uint32_t draws; /* made by then */
    uint64_t step;
} Visit;

/* A place at which a case can end: where the firmware asks for input, or stops by itself. */
typedef struct {
    uint32_t rows, visits; /* made by then */
    uint64_t step;
} Cut;

/* Of a run that crashed or hung, the rows, visits and cuts describe only the part before its last
 * input, which is a valid case. */
typedef struct {
    Input input;
    Case rows;
    ARRAY(Visit) visits;
    ARRAY(Cut) cuts;
    uint64_t main_step;  /* of the arrival at the start: main, or else reset */
    uint64_t write_step; /* of the first MMIO write from then on */
    bool reached_main, wrote;
    bool lasted; /* it would have gone on */

    Stop stop; /* STOP_HANG if it went on without asking for input */
    uint32_t pc, fault_address;
} Run;

void run_free(Run *run);

static inline bool run_is_usable(const Run *run)
{
    return run->reached_main && run->wrote;
}

typedef struct Runner Runner;

/* `map` stands in for the firmware's own. The arguments must outlive the runner. */
Runner *runner_new(const Firmware *firmware, const MemoryMap *map, Random *random);
void runner_free(Runner *runner);
/* To be called when the map has changed. */
void runner_remap(Runner *runner);

/* In a plain run, registers with no input left read as they were written. The caller frees it. */
Run runner_run(Runner *runner, const Input *input, bool plain);
