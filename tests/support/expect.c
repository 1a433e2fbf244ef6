#include "tests/support/expect.h"

#include "tests/support/scratch.h"

static uint32_t find_step(const Reference *reference, uint32_t pc, uint32_t visit)
{
    for (uint32_t step = reference->start_step; step < reference->steps; step++) {
        if (reference->path.items[step] == pc && visit-- == 0) {
            return step;
        }
    }
    return UINT32_MAX;
}

static SiteList find_site(const Program *program, Choice choice)
{
    const uint32_t pc = program_address(program, choice.pc);
    const uint32_t step = find_step(&program->reference, pc, choice.visit);
    const uint32_t base = choice.loaded ? program_address(program, choice.loaded) : pc;
    SiteList all = program_sites(program, choice.transient, UINT64_MAX, 0);
    SiteList found = {0};
    ARRAY_EACH (site, &all) {
        if (site->step == step && site->flip.address == base + choice.bit / 8 &&
            site->flip.bit == choice.bit % 8 && (site->flip.kind == FLIP_FETCH) == !choice.loaded) {
            ARRAY_PUSH(&found, *site);
        }
    }
    ARRAY_FREE(&all);
    if (found.count != 1) {
        fail_msg("%zu sites at %s, bit %u", found.count, choice.pc, choice.bit);
    }
    return found;
}

void expect_outcome(const Program *program, Choice choice, Verdict verdict, uint8_t flags)
{
    SiteList sites = find_site(program, choice);
    for (EngineKind kind = 0; kind < ENGINE_KINDS; kind++) {
        Outcome *outcomes = program_outcomes(program, kind, &sites);
        const Outcome got = outcomes[0];
        free(outcomes);
        if (got.verdict != verdict || got.flags != flags) {
            fail_msg("engine %d, at %s, bit %u: %s with flags %u, not %s with flags %u", kind,
                     choice.pc, choice.bit, verdict_name(got.verdict), got.flags,
                     verdict_name(verdict), flags);
        }
    }
    ARRAY_FREE(&sites);
}
