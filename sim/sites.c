#include "sim/sites.h"

#include "base/random.h"
#include "sim/judge.h"

typedef struct {
    Machine machine; /* first, so that the observer finds the rest */
    Sites *sites;
    uint32_t models, start_step;
    uint32_t *last_access; /* by offset: steps from the start, plus 1 */
    uint32_t step;
    uint8_t frame_reads;
} Finder;

static void touch(Finder *finder, Use *use, uint32_t offset, uint32_t size)
{
    const uint32_t now = finder->step - finder->start_step + 1;
    for (uint32_t byte = 0; byte < size; byte++) {
        use->waited[byte] = now - finder->last_access[offset + byte];
        finder->last_access[offset + byte] = now;
    }
}

static void add_use(Finder *finder, FlipKind kind, uint32_t offset, uint32_t size)
{
    Use use = {
        .first = finder->sites->chosen,
        .step = finder->step,
        .address = memory_address(&finder->machine.memory, offset),
        .chosen = size_mask(size),
        .kind = (uint8_t)kind,
        .ordinal = kind == FLIP_FRAME ? finder->frame_reads++ : 0,
    };
    touch(finder, &use, offset, size);
    if (finder->models >> use_model(&use) & 1) {
        ARRAY_PUSH(&finder->sites->uses, use);
        finder->sites->existing[use_model(&use)] += 8 * size;
        finder->sites->chosen += 8 * size;
    }
}

static void observe(Machine *m, AccessKind kind, uint32_t offset, uint32_t size)
{
    Finder *finder = (Finder *)m;
    if (kind == ACCESS_FETCH) {
        add_use(finder, FLIP_FETCH, offset, size);
    } else if (kind == ACCESS_LOAD) {
        add_use(finder, m->phase == PHASE_INSTRUCTION ? FLIP_LOAD : FLIP_FRAME, offset, size);
    } else if (kind == ACCESS_STORE) {
        touch(finder, &(Use){0}, offset, size);
    }
}

/* The end reads each output byte once, however many outputs name it. */
static void add_output_exposure(Finder *finder, const Firmware *firmware)
{
    ARRAY_EACH (output, &firmware->outputs) {
        const uint32_t offset = memory_offset(&finder->machine.memory, (uint32_t)output->address);
        for (uint32_t byte = 0; byte < output->size; byte++) {
            Use use;
            touch(finder, &use, offset + byte, 1);
            finder->sites->output_exposure += 8 * (uint64_t)use.waited[0];
        }
    }
}

void sites_find(Sites *sites, const Reference *reference, uint32_t models)
{
    *sites = (Sites){0};
    Finder finder = {.sites = sites, .models = models, .start_step = reference->start_step};
    Machine *m = &finder.machine;
    judge_init_machine(m, reference);
    finder.last_access = alloc_zeroed(m->memory.size, sizeof(uint32_t));
    uint32_t *arrivals = alloc_zeroed(m->memory.size / 2, sizeof(uint32_t));
    uint32_t block = 0;
    for (; finder.step < reference->steps; finder.step++) {
        m->observer = finder.step >= reference->start_step ? observe : NULL;
        finder.frame_reads = 0;
        machine_step(m);
        machine_forget_past(m);
        if (m->observer) {
            ARRAY_PUSH(&sites->visits, arrivals[memory_offset(&m->memory, m->pc) / 2]++);
            ARRAY_PUSH(&sites->blocks, block);
            block += m->ends_block;
        }
    }
    add_output_exposure(&finder, reference->firmware);
    free(arrivals);
    free(finder.last_access);
    machine_free(m);
}

/* Floyd's algorithm, on a bitmap of the sites. */
static uint8_t *draw(uint64_t total, uint64_t count, uint64_t seed)
{
    uint8_t *drawn = alloc_zeroed(total / 8 + sizeof(uint32_t), 1);
    Random random = {seed};
    for (uint64_t top = total - count; top < total; top++) {
        uint64_t pick = random_below(&random, top + 1);
        if (drawn[pick / 8] >> pick % 8 & 1) {
            pick = top;
        }
        drawn[pick / 8] |= (uint8_t)(1 << pick % 8);
    }
    return drawn;
}

void sites_sample(Sites *sites, uint64_t count, uint64_t seed)
{
    if (count >= sites->chosen) {
        return;
    }
    uint8_t *drawn = draw(sites->chosen, count, seed);
    size_t kept = 0;
    sites->chosen = 0;
    ARRAY_EACH (use, &sites->uses) {
        uint32_t bits;
        memcpy(&bits, drawn + use->first / 8, sizeof bits); /* uses are whole bytes */
        use->chosen &= bits;
        use->first = sites->chosen;
        sites->chosen += (uint64_t)__builtin_popcount(use->chosen);
        if (use->chosen) {
            sites->uses.items[kept++] = *use;
        }
    }
    sites->uses.count = kept;
    free(drawn);
}

void sites_free(Sites *sites)
{
    ARRAY_FREE(&sites->uses);
    ARRAY_FREE(&sites->visits);
    ARRAY_FREE(&sites->blocks);
}
