#include "host/calibrate/inject.h"

#include <string.h>

#include "base/random.h"
#include "host/calibrate/effect.h"

enum { MOST_STEPS = 100000, FEWEST_INSTRUCTIONS = 100 };

/* One execution of an instruction, and the faults that it is to get. */
typedef struct {
    uint64_t step;
    bool has_data;
    uint64_t faults[FAULT_KINDS][TABLE_MOST_BITS];
} Spot;

typedef ARRAY(Spot) Spots;

typedef struct {
    uint64_t pc, step;
    bool has_data;
} Visit;

typedef ARRAY(Visit) Visits;

static int compare_visits(const void *left, const void *right)
{
    const Visit *a = left, *b = right;
    return a->pc != b->pc ? (a->pc > b->pc) - (a->pc < b->pc)
                          : (a->step > b->step) - (a->step < b->step);
}

static int compare_spots(const void *left, const void *right)
{
    const Spot *a = left, *b = right;
    return (a->step > b->step) - (a->step < b->step);
}

static bool is_generated(const Image *image, uint64_t pc)
{
    const Symbol *function = image_symbol_at(image, pc);
    return function && strncmp(function->name, "func_", strlen("func_")) == 0;
}

/* Returns whether the program ends in time. */
static bool trace(Subject *subject, Visits *visits)
{
    while (visits->count < MOST_STEPS) {
        StepInfo info;
        const Stop stop = subject->step(subject, (Flip){0}, &info);
        if (stop) {
            return stop == STOP_END_SYMBOL;
        }
        ARRAY_PUSH(visits,
                   (Visit){info.pc, visits->count, info.instruction.reads || info.load_count});
    }
    return false;
}

static void choose_spots(Spots *spots, Visits *visits, const Image *image, Random *random)
{
    qsort(visits->items, visits->count, sizeof(Visit), compare_visits);
    for (size_t first = 0, end = 0; first < visits->count; first = end) {
        while (end < visits->count && visits->items[end].pc == visits->items[first].pc) {
            end++;
        }
        if (is_generated(image, visits->items[first].pc)) {
            const Visit *visit = &visits->items[first + random_below(random, end - first)];
            ARRAY_PUSH(spots, (Spot){.step = visit->step, .has_data = visit->has_data});
        }
    }
}

static void deal_faults(Spots *spots, uint64_t each, Random *random)
{
    for (FaultKind fault = 0; fault < FAULT_KINDS; fault++) {
        for (uint64_t dealt = 0; dealt < each * TABLE_MOST_BITS;) {
            Spot *spot = &spots->items[random_below(random, spots->count)];
            if (fault != FAULT_DATA || spot->has_data) {
                spot->faults[fault][dealt++ % TABLE_MOST_BITS]++;
            }
        }
    }
}

/* An encoding, a register or a load: the adjacent bits of a flip stay within one. */
typedef struct {
    FlipKind kind;
    Span span;
} Operand;

enum { MOST_OPERANDS = TARGET_MOST_REGISTERS + SUBJECT_MOST_LOADS };

static size_t list_operands(Operand *operands, const Probe *probe, FaultKind fault)
{
    const StepInfo *info = &probe->info;
    const uint64_t word = probe->target->bits / 8;
    if (fault != FAULT_DATA) {
        operands[0] = fault == FAULT_PC ? (Operand){FLIP_PC, {0, word}}
                                        : (Operand){FLIP_FETCH, {info->pc, info->instruction.size}};
        return 1;
    }
    size_t count = 0;
    for (uint32_t reads = info->instruction.reads; reads; reads &= reads - 1) {
        operands[count++] =
            (Operand){FLIP_REGISTER, {(uint64_t)__builtin_ctz(reads) * REGISTER_ROOM, word}};
    }
    for (size_t i = 0; i < info->load_count; i++) {
        operands[count++] = (Operand){FLIP_LOAD, info->loads[i]};
    }
    return count;
}

static Flip draw_flip(const Operand *operands, size_t count, uint32_t bits, Random *random)
{
    uint64_t places = 0;
    for (size_t i = 0; i < count; i++) {
        places += 8 * operands[i].span.size - bits + 1;
    }
    uint64_t place = random_below(random, places);
    for (; place > 8 * operands->span.size - bits; operands++) {
        place -= 8 * operands->span.size - bits + 1;
    }
    return (Flip){.address = operands->span.address + place / 8,
                  .bit = place % 8,
                  .kind = (uint8_t)operands->kind,
                  .width = bits & 7,
                  .transient = true};
}

static void inject_at(ActivationTable *table, const Probe *probe, const Spot *spot, Random *random)
{
    const Instruction *is = &probe->info.instruction;
    for (FaultKind fault = 0; fault < FAULT_KINDS; fault++) {
        Operand operands[MOST_OPERANDS];
        const size_t count = list_operands(operands, probe, fault);
        for (uint32_t bits = 1; bits <= TABLE_MOST_BITS && count; bits++) {
            EffectCounts *cell =
                &table->cells[fault][bits - 1][is->kind][table_width_index(is->width)];
            for (uint64_t i = 0; i < spot->faults[fault][bits - 1]; i++) {
                cell->of[probe_inject(probe, draw_flip(operands, count, bits, random))]++;
            }
        }
    }
}

static void inject_all(ActivationTable *table, Subject *subject, const Spots *spots, Random *random)
{
    uint64_t step = 0;
    ARRAY_EACH (spot, spots) {
        for (; step < spot->step; step++) {
            subject->step(subject, (Flip){0}, NULL);
        }
        Probe probe;
        probe_begin(&probe, subject, target_get(table->target));
        inject_at(table, &probe, spot, random);
        probe_end(&probe);
        step++;
    }
}

bool inject_program(Injected *result, const Image *image, uint64_t each, uint64_t seed, Error *err)
{
    *result = (Injected){.table.target = image->target};
    uint64_t end;
    if (!image_resolve(image, "done", &end, NULL, err)) {
        return false;
    }
    Subject *subject = image->target == TARGET_CORTEX_M ? subject_on_cortex_m(image, end, err)
                                                        : subject_on_core(image, end, err);
    if (!subject) {
        return false;
    }
    Random random = {seed};
    Visits visits = {0};
    Spots spots = {0};
    subject->save(subject);
    if (trace(subject, &visits) && visits.count) {
        choose_spots(&spots, &visits, image, &random);
    }
    result->steps = visits.count;
    result->instructions = spots.count;
    result->is_usable = spots.count >= FEWEST_INSTRUCTIONS;
    if (result->is_usable) {
        qsort(spots.items, spots.count, sizeof(Spot), compare_spots);
        deal_faults(&spots, each, &random);
        subject->restore(subject);
        inject_all(&result->table, subject, &spots, &random);
    }
    ARRAY_FREE(&visits);
    ARRAY_FREE(&spots);
    subject->free(subject);
    return true;
}
