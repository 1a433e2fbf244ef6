#include "sim/sweep/orbit.h"

enum { TRIES_PER_STATE = 6, LOOK_GROWTH = 3 };

static bool repeats(Orbit *orbit, Machine *m)
{
    const State *now = &m->state;
    /* More writes change nothing for a run that has made a wrong one. */
    return now->cursor == orbit->kept.cursor &&
           (now->writes == orbit->kept.writes || (now->outcome.flags & FLAG_WRITE)) &&
           memcmp(now->cpu.word, orbit->kept.cpu.word, sizeof now->cpu.word) == 0 &&
           machine_is_settled(m) && memory_is_as_at(&m->memory, orbit->log_count, 0);
}

void orbit_look(Orbit *orbit, Machine *m, uint64_t steps)
{
    const State *state = &m->state;
    if (state->cpu.r[REG_PC] == orbit->pc && !(orbit->pc & 1)) {
        if (repeats(orbit, m)) {
            machine_stop(m, STOP_HANG);
        } else if (--orbit->tries == 0) {
            orbit_end(orbit);
        }
    }
    if (steps < orbit->next_look) {
        return;
    }
    if (orbit->next_look) {
        /* The next advance is then one step, and the state after it is the one to keep. */
        orbit_end(orbit);
        orbit->trap =
            state->outcome.flags & FLAG_PATH ? memory_slot(&m->memory, state->cpu.r[REG_PC]) : NULL;
        orbit->next_look = orbit->trap ? 0 : LOOK_GROWTH * steps;
        if (orbit->trap) {
            orbit->trap->quick = orbit->trap->quick_in_it = 0;
        }
        return;
    }
    orbit->next_look = LOOK_GROWTH * steps;
    if (!machine_is_settled(m)) {
        orbit_end(orbit);
        return;
    }
    orbit->kept = *state;
    orbit->pc = state->cpu.r[REG_PC];
    orbit->log_count = m->memory.log.count;
    orbit->tries = TRIES_PER_STATE;
}
