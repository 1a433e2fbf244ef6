#include "host/campaign/tally.h"

#include "base/random.h"

enum { BUCKETS = 4096, KNOWN_BYTES = 1024 };

typedef struct {
    uint64_t flips, exposure;
    double exposure_squares;
    StoreSite example;
} Count;

/* The flips of one instruction in one variable. */
typedef struct Cell {
    struct Cell *next; /* in its bucket */
    uint32_t pc, variable;
    Model model;
    Count counts[VERDICT_COUNT][FLAG_CLASSES];
} Cell;

typedef struct {
    uint32_t address, variable;
    bool is_set;
} KnownByte;

typedef struct {
    const Job *job;
    const Outcome *outcome; /* the next to be counted */
    Cell *buckets[BUCKETS];
    KnownByte known[KNOWN_BYTES]; /* a chunk flips the same few bytes again and again */
} Counter;

static uint32_t variable_at(Counter *counter, uint32_t address)
{
    KnownByte *known = &counter->known[address % KNOWN_BYTES];
    if (!known->is_set || known->address != address) {
        const Symbol *symbol = image_symbol_at(counter->job->reference->firmware->image, address);
        *known = (KnownByte){address, symbol ? (uint32_t)symbol->address : address & ~3U, true};
    }
    return known->variable;
}

static Cell *find_cell(Counter *counter, uint32_t pc, uint32_t variable, Model model)
{
    Cell **link = &counter->buckets[random_mix((uint64_t)pc << 32 | variable) % BUCKETS];
    while (*link &&
           ((*link)->pc != pc || (*link)->variable != variable || (*link)->model != model)) {
        link = &(*link)->next;
    }
    if (!*link) {
        *link = alloc_zeroed(1, sizeof(Cell));
        (*link)->pc = pc;
        (*link)->variable = variable;
        (*link)->model = model;
    }
    return *link;
}

/* Returns how many of the flips fail. */
static uint32_t count_use(Counter *counter, const Use *use, uint32_t bits)
{
    const uint32_t pc = counter->job->reference->path.items[use->step];
    const uint32_t visit =
        counter->job->sites->visits.items[use->step - counter->job->reference->start_step];
    uint32_t failing = 0;
    Cell *cell = NULL;
    for (uint32_t byte = 0; bits; byte++, bits >>= 8) {
        if (!(bits & 0xff)) {
            continue;
        }
        const uint32_t variable = variable_at(counter, (uint32_t)use->address + byte);
        if (!cell || cell->variable != variable) {
            cell = find_cell(counter, pc, variable, use_model(use));
        }
        const uint64_t waited = counter->job->transient ? 0 : use->waited[byte];
        for (uint32_t left = bits & 0xff; left; left &= left - 1) {
            const Outcome outcome = *counter->outcome++;
            Count *count = &cell->counts[outcome.verdict][outcome.flags];
            if (count->flips++ == 0) {
                count->example =
                    (StoreSite){visit, (uint32_t)__builtin_ctz(left), use->address + byte};
            }
            count->exposure += waited;
            count->exposure_squares += (double)(waited * waited);
            failing += (outcome.flags & FLAG_WRITE) != 0;
        }
    }
    return failing;
}

static void add_failing(Tally *tally, const Job *job, const Use *use, uint32_t failing)
{
    const uint32_t execution = job->sites->blocks.items[use->step - job->reference->start_step];
    if (!tally->blocks.count ||
        tally->blocks.items[tally->blocks.count - 1].execution != execution) {
        ARRAY_PUSH(&tally->blocks, (StoreBlock){.execution = execution});
    }
    tally->blocks.items[tally->blocks.count - 1].failing[use_model(use)] += failing;
}

static void add_rows(Tally *tally, const Cell *cell)
{
    for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        for (size_t flags = 0; flags < FLAG_CLASSES; flags++) {
            const StoreTally row = {
                .pc = cell->pc,
                .variable = cell->variable,
                .model = (uint8_t)cell->model,
                .outcome = {(uint8_t)flags, (uint8_t)verdict},
                .flips = cell->counts[verdict][flags].flips,
                .exposure = cell->counts[verdict][flags].exposure,
                .exposure_squares = cell->counts[verdict][flags].exposure_squares,
                .example = cell->counts[verdict][flags].example,
            };
            if (row.flips) {
                ARRAY_PUSH(&tally->rows, row);
            }
        }
    }
}

Tally tally_count(const Batch *batch)
{
    Tally tally = {0};
    Counter counter = {.job = batch->job, .outcome = batch->outcomes};
    ARRAY_EACH (index, &batch->chunk->uses) {
        const Use *use = &batch->job->sites->uses.items[*index];
        const uint32_t failing = count_use(&counter, use, chunk_bits(batch->chunk, use));
        if (failing && model_flips_memory(use_model(use))) {
            add_failing(&tally, batch->job, use, failing);
        }
    }
    for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
        for (Cell *cell = counter.buckets[bucket], *next; cell; cell = next) {
            add_rows(&tally, cell);
            next = cell->next;
            free(cell);
        }
    }
    return tally;
}

void tally_free(Tally *tally)
{
    ARRAY_FREE(&tally->rows);
    ARRAY_FREE(&tally->blocks);
}
