/* flipmeter explore on small firmware, each of which shows how far it got by what it writes. */
#include <string.h>

#include "sim/input/config.h"
#include "sim/reference.h"
#include "tests/support/assemble.h"
#include "tests/support/scratch.h"

#define PROGRAM "'" BUILD_DIR "/flipmeter'"

/* r4 points at the peripheral: status at +0, data at +4, and output at +8. */
#define MAIN "main: ldr r4, =0x40000000\n"
#define SAY(number) "movs r0, #" #number "; str r0, [r4, #8]\n"
#define HALT "halt: wfi; b halt\n"
#define ENABLE(bits) "ldr r0, =0xe000e100; movs r1, #" #bits "; str r1, [r0]\n"
enum { OUTPUT = 0x40000008 };

static const char echo[] = MAIN "1: ldr r0, [r4]; lsls r0, #26; bpl 1b\n"
                                "ldr r0, [r4, #4]; str r0, [r4, #8]; b 1b\n";

typedef struct {
    bool said[256];
    uint32_t steps;
    size_t rows[ROW_IRQ + 1];
} Replay;

static int explore(const char *elf, const char *folder, const char *options)
{
    return scratch_shell(PROGRAM " explore '%s' -o %s %s", elf, folder, options);
}

/* Adds to `replay` the reference run of the folder's case, on the map that came with it. */
static void replay_case(Replay *replay, const char *elf, const char *folder, const char *name)
{
    Error err;
    char *path = text_format("%s/config.yml", folder);
    Config *config = config_load(scratch_path(path), &err);
    free(path);
    assert_non_null(config);
    Image *image = image_load(elf, config, &err);
    assert_non_null(image);
    MemoryMap map;
    assert_true(map_build(&map, (const Image *[]){image}, 1, config, &err));
    Case rows;
    assert_true(case_load(&rows, scratch_path(name), image, &err));
    const Firmware firmware = {
        .image = image, .map = &map, .cpu = image->cpu, .start = ASSEMBLED_CODE};
    Reference reference;
    if (!reference_record(&reference, &firmware, &rows, LIMITS_DEFAULT, &err)) {
        fail_msg("%s", err.what);
    }
    assert_int_equal(reference.rows_used, rows.count);
    replay->steps += reference.steps;
    ARRAY_EACH (write, &reference.writes) {
        replay->said[write->value % 256] |= write->address == OUTPUT;
    }
    ARRAY_EACH (row, &rows) {
        replay->rows[row->kind]++;
    }
    reference_free(&reference);
    ARRAY_FREE(&rows);
    ARRAY_FREE(&map);
    image_free(image);
    config_free(config);
}

/* All the cases together. They are left in the folder "cases". */
static Replay explore_and_replay(const char *text, CpuModel cpu, const char *options)
{
    const char *elf = assemble(text, cpu);
    if (explore(elf, "cases", options) != 0) {
        fail_msg("%s", scratch_read("stderr"));
    }
    assert_int_equal(scratch_shell("ls cases/*.csv"), 0);
    Replay replay = {0};
    char *names = text_format("%s", scratch_read("stdout"));
    for (char *name = strtok(names, "\n"); name; name = strtok(NULL, "\n")) {
        replay_case(&replay, elf, "cases", name);
    }
    free(names);
    return replay;
}

static void assert_refused(int status, const char *cause, const char *remedy)
{
    assert_int_equal(status, 2);
    assert_contains(scratch_read("stderr"), cause);
    assert_contains(scratch_read("stderr"), remedy);
}

static void one_run_leaves_every_kind_of_polling_loop(void **state)
{
    (void)state;
    static const char text[] =
        MAIN "1: ldr r0, [r4]; lsls r0, #14; bpl 1b\n" /* a bit is set */
             "ldr r0, =0xffffffff; str r0, [r4]\n"
             "2: ldr r0, [r4]; lsls r0, #24; bmi 2b\n" /* a bit is clear */
             "movs r1, #0x3c; 3: ldr r0, [r4]; ands r0, r1; cmp r0, #0x14; bne 3b\n" /* a field */
             "ldr r2, =0xc0ffee42; 4: ldr r0, [r4, #4]; cmp r0, r2; bne 4b\n"        /* a word */
        SAY(1) HALT;
    const Replay replay = explore_and_replay(text, CPU_CORTEX_M0, "--runs 1");
    assert_true(replay.said[1]);
    assert_in_range(replay.rows[ROW_READ], 4, 20);
}

static void coverage_leads_through_a_password(void **state)
{
    (void)state;
    static const char text[] = MAIN SAY(1) ".irp letter, 'F', 'L', 'I', 'P'\n"
                                           "ldrb r0, [r4, #4]; cmp r0, #\\letter; bne halt\n"
                                           ".endr\n" SAY(2) HALT;
    assert_true(explore_and_replay(text, CPU_CORTEX_M3, "--runs 100000").said[2]);
}

static void a_magic_word_is_taken_from_the_comparison(void **state)
{
    (void)state;
    static const char text[] = MAIN SAY(1) "ldr r0, [r4, #4]; movw r5, #0xfc1d; movt r5, #0x1acf\n"
                                           "cmp r0, r5; bne halt\n" SAY(2) HALT;
    assert_true(explore_and_replay(text, CPU_CORTEX_M3, "--runs 10000").said[2]);
}

static void an_idle_core_gets_each_enabled_interrupt_and_no_other(void **state)
{
    (void)state;
    static const char text[] =
        MAIN ENABLE(5) "ldr r0, =0xe000e010; movs r1, #3; str r1, [r0]\n"
                       "b .\n"
                       "irq0:" SAY(10) "bx lr\n"
                                       "irq1:" SAY(11) "bx lr\n"
                                                       "irq2:" SAY(12) "bx lr\n"
                                                                       "systick:" SAY(15) "bx lr\n";
    const Replay replay = explore_and_replay(text, CPU_CORTEX_M3, "--runs 5");
    assert_true(replay.said[10] && replay.said[12] && replay.said[15]);
    assert_false(replay.said[11]);
    assert_int_equal(replay.rows[ROW_PREEMPT], 0);
}

static void a_core_that_never_idles_is_preempted(void **state)
{
    (void)state;
    static const char text[] =
        MAIN ENABLE(1) "1: ldr r0, [r4]; str r0, [r4, #12]; b 1b\n irq0:" SAY(10) "bx lr\n";
    const Replay replay = explore_and_replay(text, CPU_CORTEX_M3, "--runs 5");
    assert_true(replay.said[10]);
    assert_true(replay.rows[ROW_PREEMPT] > 0);
}

static void an_idle_function_can_be_named(void **state)
{
    (void)state;
    const char *elf = assemble(
        MAIN "ldr r0, [r4]\n" ENABLE(1) "1: bl rest; b 1b\n"
                                        "rest: adds r5, #1; bx lr\n irq0:" SAY(10) "bx lr\n",
        CPU_CORTEX_M3);
    assert_refused(explore(elf, "idle", "--runs 2"), "without reading or idling", "--idle");
    assert_int_equal(explore(elf, "idle", "--runs 2 --idle rest"), 0);
    assert_contains(scratch_read("idle/case-1.csv"), "irq,,,16");
}

static void cases_stop_short_of_crashes_and_failed_checks(void **state)
{
    (void)state;
    static const char text[] = MAIN
        "1:" SAY(1) "ldr r0, [r4, #4]; lsrs r0, #30; beq 1b\n"
                    "cmp r0, #1; beq __stack_chk_fail\n" SAY(2) "udf #0\n"
                                                                "__stack_chk_fail:" SAY(3) HALT;
    const Replay replay = explore_and_replay(text, CPU_CORTEX_M3, "--runs 200");
    assert_true(replay.said[1]);
    assert_false(replay.said[2] || replay.said[3]);
}

static void a_case_outlasts_a_delay_but_not_its_use(void **state)
{
    (void)state;
    static const char text[] = MAIN "ldr r0, =100000; 1: subs r0, #1; bne 1b\n"
                                    "ldr r0, [r4]; cbz r0, 2f; nop; 2:" SAY(1) HALT;
    assert_true(explore_and_replay(text, CPU_CORTEX_M3, "--runs 3").said[1]);
    /* Runs go on for twice as long. */
    assert_in_range(explore_and_replay(echo, CPU_CORTEX_M3, "--runs 20").steps, 60000, 61000);
}

static void the_map_gains_an_id_register_but_no_wild_pointer(void **state)
{
    (void)state;
    static const char text[] =
        MAIN "ldr r0, =0x1fff7a10; ldr r0, [r0]\n"
             "1:" SAY(1) "ldr r0, [r4, #4]; lsrs r1, r0, #28; cmp r1, #7; bne 1b\n"
                         "ldrb r0, [r0]\n" SAY(2) HALT;
    const Replay replay = explore_and_replay(text, CPU_CORTEX_M3, "--runs 200");
    assert_false(replay.said[2]);
    assert_contains(scratch_read("cases/config.yml"), "mmio_added_1fff7800");
    assert_null(strstr(scratch_read("cases/config.yml"), "added_7"));
}

static void a_computed_address_is_added_once_it_keeps_coming(void **state)
{
    (void)state;
    static const char text[] = MAIN SAY(1)
        ENABLE(1) "b .\n"
                  "irq0: movs r0, #0x81; lsls r0, #20; ldrb r0, [r0]\n" SAY(2) "bx lr\n";
    assert_false(explore_and_replay(text, CPU_CORTEX_M0, "--runs 2").said[2]);
    assert_true(explore_and_replay(text, CPU_CORTEX_M0, "--runs 10").said[2]);
    assert_contains(scratch_read("cases/config.yml"), "mmio_added_08100000");
}

static void a_given_map_is_kept(void **state)
{
    (void)state;
    scratch_write("chip.yml", "memory_map:\n"
                              "  rom: {base_addr: 0x08000000, size: 0x800, permissions: r-x}\n"
                              "  sram: {base_addr: 0x20000000, size: 0x1000, permissions: rw-}\n"
                              "  mmio: {base_addr: 0x40000000, size: 0x400, permissions: rw-}\n");
    explore_and_replay(echo, CPU_CORTEX_M3, "--runs 1 --config chip.yml");
    assert_contains(scratch_read("cases/config.yml"), "base_addr: 0x8000000\n    size: 0x800\n");
}

static void the_seed_decides_the_files(void **state)
{
    (void)state;
    const char *elf = assemble(echo, CPU_CORTEX_M3);
    assert_int_equal(explore(elf, "first", "--runs 30 --seed 7"), 0);
    assert_int_equal(explore(elf, "again", "--runs 30 --seed 7"), 0);
    assert_int_equal(explore(elf, "other", "--runs 30 --seed 8"), 0);
    assert_int_equal(scratch_shell("diff -r first again"), 0);
    assert_int_equal(scratch_shell("diff -r first other"), 1);
}

static void earlier_cases_go_and_other_files_stay(void **state)
{
    (void)state;
    const char *forked =
        assemble(MAIN "ldr r0, [r4]; lsrs r0, #1; bcs 1f\n" SAY(1) "b .\n"
                                                                   "1:" SAY(2) "b .\n",
                 CPU_CORTEX_M3);
    assert_int_equal(explore(forked, "reused", "--runs 50"), 0);
    assert_int_equal(scratch_shell("test -f reused/case-2.csv"), 0);
    scratch_write("reused/notes.txt", "mine");
    assert_int_equal(explore(assemble(echo, CPU_CORTEX_M3), "reused", "--runs 1"), 0);
    assert_int_equal(scratch_shell("LC_ALL=C ls -A reused"), 0);
    assert_string_equal(scratch_read("stdout"),
                        ".flipmeter-explore\ncase-1.csv\nconfig.yml\nnotes.txt\n");
}

static void a_users_case_or_config_is_never_replaced(void **state)
{
    (void)state;
    const char *elf = assemble(echo, CPU_CORTEX_M3);
    static const char *const names[] = {"case-1.csv", "config.yml", "Orbit.CSV"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_int_equal(scratch_shell("rm -rf mine copy"), 0);
        assert_int_equal(explore(elf, "mine", "--runs 1"), 0);
        assert_int_equal(scratch_shell("echo '# edited' >>mine/%s; cp -r mine copy", names[i]), 0);
        assert_refused(explore(elf, "mine", "--runs 2"), names[i], "another folder");
        assert_int_equal(scratch_shell("diff -r mine copy"), 0);
    }
    scratch_write("plain-file", "mine");
    assert_refused(explore(elf, "plain-file", "--runs 1"), "cannot make the folder", "-o");
}

static void a_search_that_fails_says_why_and_keeps_the_earlier_cases(void **state)
{
    (void)state;
    static const struct {
        const char *text, *cause, *remedy;
    } failures[] = {
        {MAIN HALT, "made an MMIO write", "needs no case"},
        {MAIN "1:" SAY(1) "b 1b", "without reading or idling", "--end"},
        {MAIN "ldr r0, [r4]; movs r0, #4; ldr r0, [r0]", "address 0x00000004", "memory_map"},
        {"reset: udf #0\n" MAIN HALT, "no run reached main", "--cpu"},
    };
    assert_int_equal(explore(assemble(echo, CPU_CORTEX_M3), "kept", "--runs 1"), 0);
    assert_int_equal(scratch_shell("cp -r kept before"), 0);
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        assert_refused(explore(assemble(failures[i].text, CPU_CORTEX_M3), "kept", "--runs 20"),
                       failures[i].cause, failures[i].remedy);
    }
    assert_int_equal(scratch_shell("diff -r kept before"), 0);
}

static void a_case_from_one_flavor_drives_the_others(void **state)
{
    (void)state;
    assert_int_equal(explore(BUILD_DIR "/examples/obc/plain.elf", "obc", "--runs 100"), 0);
    if (scratch_shell(PROGRAM " run '" BUILD_DIR "'/examples/obc/*.elf --case obc --sample 20 "
                              "-o campaign") != 0) {
        fail_msg("%s", scratch_read("stderr"));
    }
    assert_contains(scratch_read("campaign/summary.csv"), "san-func,case-1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_run_leaves_every_kind_of_polling_loop),
        cmocka_unit_test(coverage_leads_through_a_password),
        cmocka_unit_test(a_magic_word_is_taken_from_the_comparison),
        cmocka_unit_test(an_idle_core_gets_each_enabled_interrupt_and_no_other),
        cmocka_unit_test(a_core_that_never_idles_is_preempted),
        cmocka_unit_test(an_idle_function_can_be_named),
        cmocka_unit_test(cases_stop_short_of_crashes_and_failed_checks),
        cmocka_unit_test(a_case_outlasts_a_delay_but_not_its_use),
        cmocka_unit_test(the_map_gains_an_id_register_but_no_wild_pointer),
        cmocka_unit_test(a_computed_address_is_added_once_it_keeps_coming),
        cmocka_unit_test(a_given_map_is_kept),
        cmocka_unit_test(the_seed_decides_the_files),
        cmocka_unit_test(earlier_cases_go_and_other_files_stay),
        cmocka_unit_test(a_users_case_or_config_is_never_replaced),
        cmocka_unit_test(a_search_that_fails_says_why_and_keeps_the_earlier_cases),
        cmocka_unit_test(a_case_from_one_flavor_drives_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
