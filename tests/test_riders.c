/* Runs that differ only in their count of writes share a future, and still meet their own limits.
 * The program makes a seeded number of writes and a pause for each read, so that a flip in its loop
 * gains or loses writes at every visit, and the limits differ from write to write. */
#include <stdio.h>

#include "base/random.h"
#include "tests/support/assemble.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

enum { SEEDS = 24, READS = 60 };

/* Bit 0 of a read asks for a write, bit 1 for a second read, and the bits from 4 up for a pause.
 * One flip turns the store to RAM into a write to MMIO, on the same path. */
static const char text[] = "main:  ldr r4, =0x40000000\n"
                           "       ldr r5, =0x20000100\n"
                           "again: ldr r0, [r4]\n"
                           "       str r4, [r5]\n"
                           "       lsls r1, r0, #31\n"
                           "       it ne\n"
                           "       strne r4, [r4, #4]\n"
                           "       lsls r1, r0, #30\n"
                           "       bpl pause\n"
                           "       ldr r1, [r4, #8]\n"
                           "       str r4, [r4, #12]\n"
                           "pause: lsrs r1, r0, #4\n"
                           "wait:  subs r1, #1\n"
                           "       bcs wait\n"
                           "       cmp r0, #4\n"
                           "       bne again\n"
                           "       str r4, [r4, #16]\n"
                           "       str r4, [r4, #16]\n"
                           "done:  b done\n";

static char *make_rows(Random *random)
{
    char *rows = NULL;
    size_t size;
    FILE *file = open_memstream(&rows, &size);
    for (int i = 0; i < READS; i++) {
        const uint64_t pause = random_below(random, 8) ? 0 : random_below(random, 24);
        const unsigned value = (unsigned)(random_below(random, 4) | pause << 4);
        fprintf(file, "read,0x40000000,4,%u\n%s", value, value & 2 ? "read,0x40000008,4,0\n" : "");
    }
    fputs("read,0x40000000,4,4\n", file);
    fclose(file);
    return rows;
}

static void riders_end_as_they_would_alone(void **state)
{
    (void)state;
    const char *image = assemble(text, CPU_CORTEX_M3);
    EngineWork work = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Random random = {seed};
        char *rows = make_rows(&random);
        const Limits limits = {.hang_steps = seed % 2 ? 20 + random_below(&random, 30) : 200,
                               .hang_reads = 2 + random_below(&random, 40),
                               .max_steps = 100000};
        Program *program = program_load(
            image, (Setup){.end = seed % 3 ? "done" : NULL, .rows = rows, .limits = limits});
        SiteList sites = program_sites(program, false, UINT64_MAX, 0);
        Outcome *wanted = program_outcomes(program, ENGINE_PLAIN, &sites);
        for (EngineKind kind = ENGINE_SHARING; kind <= ENGINE_LANES; kind++) {
            Outcome *got = program_run(program, kind, &sites, &work);
            assert_memory_equal(got, wanted, sites.count * sizeof *got);
            free(got);
        }
        free(wanted);
        ARRAY_FREE(&sites);
        program_free(program);
        free(rows);
    }
    assert_true(work.riders > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(riders_end_as_they_would_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
