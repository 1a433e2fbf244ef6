#include "host/calibrate/effect.h"

void probe_begin(Probe *probe, Subject *subject, const Target *target)
{
    probe->subject = subject;
    probe->target = target;
    subject->save(subject);
    subject->step(subject, (Flip){0}, &probe->info);
    subject->inspect(subject, &probe->clean);
}

void probe_end(const Probe *probe)
{
    probe->subject->restore(probe->subject);
    probe->subject->step(probe->subject, (Flip){0}, NULL);
}

static bool has_change(const Aftermath *aftermath, Change change)
{
    for (size_t i = 0; i < aftermath->change_count; i++) {
        if (aftermath->changes[i].address == change.address) {
            return aftermath->changes[i].byte == change.byte;
        }
    }
    return false;
}

static bool same_memory(const Aftermath *a, const Aftermath *b)
{
    for (size_t i = 0; i < a->change_count; i++) {
        if (!has_change(b, a->changes[i])) {
            return false;
        }
    }
    return a->change_count == b->change_count;
}

/* Whether a register that only still holds its flip is no part of the result. x86-64 leaves the
 * rest of a register alone when it computes in the low 8 or 16 bits. */
static bool is_beside_result(const Instruction *is, const Flip *flip)
{
    const bool moves_memory = is->kind == CLASS_LOAD || is->kind == CLASS_STORE;
    return !(is->writes >> flip_register(flip) & 1) ||
           (flip_register_bit(flip) >= is->width && !moves_memory && is->kind != CLASS_MULTIPLY);
}

static bool same_registers(const Probe *probe, const Aftermath *faulty, const Flip *flip)
{
    for (uint32_t number = 0; number < probe->target->register_count; number++) {
        const uint64_t difference = faulty->registers[number] ^ probe->clean.registers[number];
        if (difference && !(flip->kind == FLIP_REGISTER && flip_register(flip) == number &&
                            difference == flipped_bits(flip) &&
                            is_beside_result(&probe->info.instruction, flip))) {
            return false;
        }
    }
    return true;
}

FaultEffect probe_inject(const Probe *probe, Flip flip)
{
    Subject *subject = probe->subject;
    subject->restore(subject);
    const Stop stop = subject->step(subject, flip, NULL);
    if (stop) {
        return stop == STOP_UNDEFINED || stop == STOP_UNPREDICTABLE ? EFFECT_INVALID
                                                                    : EFFECT_TERMINATES;
    }
    Aftermath faulty;
    subject->inspect(subject, &faulty);
    if (!faulty.can_go_on) {
        return EFFECT_TERMINATES;
    }
    const Aftermath *clean = &probe->clean;
    return faulty.pc == clean->pc && faulty.it == clean->it &&
                   (faulty.flags == clean->flags || !probe->info.instruction.sets_flags) &&
                   same_registers(probe, &faulty, &flip) && same_memory(&faulty, clean)
               ? EFFECT_UNCHANGED
               : EFFECT_WRONG;
}
