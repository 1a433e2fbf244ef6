#include "sim/idle.h"

static IdleTaking *find_taking(IdleHistory *history, uint32_t pc)
{
    uint32_t *hint = &history->hints[pc / 2 % IDLE_HINTS];
    if (*hint >= history->takings.count || history->takings.items[*hint].pc != pc) {
        *hint = 0;
        while (*hint < history->takings.count && history->takings.items[*hint].pc != pc) {
            ++*hint;
        }
    }
    return *hint < history->takings.count ? &history->takings.items[*hint] : NULL;
}

/* Looks at the older memory by undoing the stores, and then puts them back. */
static bool memory_is_as_at(IdleHistory *history, Memory *memory, size_t log_count)
{
    const size_t count = memory->log.count - log_count;
    ARRAY_RESERVE(&history->words, count);
    for (size_t i = 0; i < count; i++) {
        history->words.items[i] = memory_word(memory, memory->log.items[log_count + i].offset);
    }
    for (size_t i = count; i-- > 0;) {
        const Undo *undo = &memory->log.items[log_count + i];
        memcpy(memory->bytes + undo->offset, &undo->old, sizeof undo->old);
    }
    bool same = true;
    for (size_t i = 0; i < count; i++) {
        const uint32_t offset = memory->log.items[log_count + i].offset;
        same &=
            offset < MEMORY_SYSTEM_SIZE || memory_word(memory, offset) == history->words.items[i];
        memcpy(memory->bytes + offset, &history->words.items[i], sizeof(uint32_t));
    }
    return same;
}

bool idle_repeats(IdleHistory *history, uint32_t pc, const Cpu *cpu, Memory *memory)
{
    IdleTaking *previous = find_taking(history, pc);
    if (!previous) {
        ARRAY_PUSH(&history->takings, (IdleTaking){pc, memory->log.count, *cpu});
        return false;
    }
    const bool same = memcmp(previous->cpu.word, cpu->word, sizeof cpu->word) == 0 &&
                      memory_is_as_at(history, memory, previous->log_count);
    previous->log_count = memory->log.count;
    previous->cpu = *cpu;
    return same;
}

void idle_free(IdleHistory *history)
{
    ARRAY_FREE(&history->takings);
    ARRAY_FREE(&history->words);
}
