/* On generated programs, every flip has one outcome on every engine.
 * FLIPMETER_SEEDS sets how many programs there are, and FLIPMETER_FIRST_SEED the first. */
#include <stdio.h>

#include "tests/support/generate.h"
#include "tests/support/scratch.h"

enum { DEFAULT_SEEDS = 40, UNICORN_SAMPLE = 2000, UNICORN_EXHAUSTS_EVERY = 20 };

typedef struct {
    uint64_t flips, disagreements;
    uint64_t verdicts[VERDICT_COUNT], flag_classes[FLAG_CLASSES], ends[STOP_COUNT];
    uint64_t frame_flips, idle_branches;
} Seen;

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 0) : otherwise;
}

static void print_disagreement(const Program *program, const Site *site, Outcome got,
                               Outcome wanted)
{
    const Flip *flip = &site->flip;
    printf("%s %s flip of %#x bit %u in step %u, at %#x: %s with flags %u, not %s with flags %u\n",
           flip->transient ? "transient" : "lasting", flip->kind == FLIP_FETCH ? "fetch" : "load",
           flip->address, flip->bit, site->step, program->reference.path.items[site->step],
           verdict_name(got.verdict), got.flags, verdict_name(wanted.verdict), wanted.flags);
}

static void compare(Seen *seen, const Program *program, uint64_t seed, EngineKind kind,
                    const SiteList *sites, const Outcome *wanted)
{
    Outcome *got = program_outcomes(program, kind, sites);
    uint64_t differing = 0;
    for (size_t i = 0; i < sites->count; i++) {
        if (memcmp(&got[i], &wanted[i], sizeof got[i]) != 0 && differing++ < 3) {
            printf("seed %llu, engine %d: ", (unsigned long long)seed, kind);
            print_disagreement(program, &sites->items[i], got[i], wanted[i]);
        }
    }
    seen->disagreements += differing;
    free(got);
}

static void compare_sample(Seen *seen, const Program *program, uint64_t seed, bool transient)
{
    SiteList sites = program_sites(program, transient, UNICORN_SAMPLE, seed);
    Outcome *wanted = program_outcomes(program, ENGINE_PLAIN, &sites);
    compare(seen, program, seed, ENGINE_UNICORN, &sites, wanted);
    free(wanted);
    ARRAY_FREE(&sites);
}

static void compare_engines(Seen *seen, const Program *program, uint64_t seed, bool transient)
{
    SiteList sites = program_sites(program, transient, UINT64_MAX, 0);
    Outcome *wanted = program_outcomes(program, ENGINE_PLAIN, &sites);
    for (EngineKind kind = 0; kind < ENGINE_KINDS; kind++) {
        if (kind == ENGINE_UNICORN && seed % UNICORN_EXHAUSTS_EVERY) {
            compare_sample(seen, program, seed, transient);
        } else if (kind != ENGINE_PLAIN) {
            compare(seen, program, seed, kind, &sites, wanted);
        }
    }
    for (size_t i = 0; i < sites.count; i++) {
        seen->verdicts[wanted[i].verdict]++;
        seen->flag_classes[wanted[i].flags]++;
        seen->frame_flips += sites.items[i].flip.kind == FLIP_FRAME;
    }
    seen->flips += sites.count;
    free(wanted);
    ARRAY_FREE(&sites);
}

static void assert_varied(const Seen *seen)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        assert_true(seen->verdicts[verdict] > 0);
    }
    for (size_t flags = 0; flags < FLAG_CLASSES; flags++) {
        assert_true(seen->flag_classes[flags] > 0);
    }
    for (Stop end = STOP_END_SYMBOL; stop_is_end(end); end++) {
        assert_true(seen->ends[end] > 0);
    }
    assert_true(seen->frame_flips > 0 && seen->idle_branches > 0);
}

static void engines_agree_on_every_flip(void **state)
{
    (void)state;
    const uint64_t first = setting("FLIPMETER_FIRST_SEED", 0);
    const uint64_t count = setting("FLIPMETER_SEEDS", DEFAULT_SEEDS);
    Seen seen = {0};
    for (uint64_t seed = first; seed < first + count; seed++) {
        char *text;
        Program *program = generate_program(seed, &text);
        if (count == 1) {
            puts(text);
        }
        compare_engines(&seen, program, seed, false);
        compare_engines(&seen, program, seed, true);
        seen.ends[program->reference.end]++;
        seen.idle_branches += program->reference.idle_branches.count;
        program_free(program);
        free(text);
    }
    printf("%llu flips, %llu of them masked\n", (unsigned long long)seen.flips,
           (unsigned long long)seen.verdicts[VERDICT_MASKED]);
    assert_int_equal(seen.disagreements, 0);
    if (count >= DEFAULT_SEEDS) {
        assert_varied(&seen);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(engines_agree_on_every_flip)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
