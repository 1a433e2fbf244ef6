/* sim/sweep/orbit.h: proves that a faulty run goes round for ever without reading, by finding it in
 * a state that it was in before. Such a run can only end at a hang limit or a write too many, so
 * its outcome is known. Brent's method: keep one state, and replace it at growing intervals. */
#pragma once
#include "sim/machine.h"

typedef struct {
    uint64_t next_look; /* in the burst's own steps */
    uint32_t pc;        /* of the kept state; odd if there is none */
    uint32_t tries;
    Insn *trap; /* a slot taken from the quick loop, so that the run pauses each time round */
    size_t log_count;
    State kept;
} Orbit;

enum { ORBIT_FIRST_LOOK = 128 };

static inline void orbit_begin(Orbit *orbit)
{
    orbit->next_look = ORBIT_FIRST_LOOK;
    orbit->pc = 1;
    orbit->trap = NULL;
}

void orbit_look(Orbit *orbit, Machine *m, uint64_t steps);

/* After each quick_advance. Stops the machine with STOP_HANG once it has the proof. */
static inline void orbit_watch(Orbit *orbit, Machine *m, uint64_t steps)
{
    if (steps >= orbit->next_look || m->state.cpu.r[REG_PC] == orbit->pc) {
        orbit_look(orbit, m, steps);
    }
}

static inline void orbit_end(Orbit *orbit)
{
    if (orbit->trap) {
        memory_forget_slot(orbit->trap);
    }
    orbit->trap = NULL;
    orbit->pc = 1;
}
