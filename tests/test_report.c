/* Whole reports, on made-up results of every shape. */
#include "tests/support/scratch.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/random.h"
#include "report/pdf.h"
#include "report/sheets.h"
#include "report/terminal.h"

enum { BOTH_MODELS = 1 << MODEL_FETCH | 1 << MODEL_LOAD };

static const char *const plain_names[] = {"plain", "canary-strong", "canary-all", "cfi-icall",
                                          "san-func"};
static const char *const odd_names[] = {
    "référence-Ωμέγα",
    "<b>R&amp;D</b>",
    "=1+1",
    "obc_flight_model_rev_C_stack_protector_all_with_cfi_and_shadow_stack_O3_a",
    "obc_flight_model_rev_C_stack_protector_all_with_cfi_and_shadow_stack_O3_b",
    "защита, \"полная\"",
    "latin1-\xe9t\xe9",
    "100%s",
};

typedef struct {
    const char *folder;
    const char *const *names;
    size_t flavors, cases;
    uint32_t models;
    bool transient, harmless;
    uint64_t sites_per_flip;
    double decades; /* that the cases' lengths span */
} Shape;

static const Shape shapes[] = {
    {"demo", plain_names, 5, 1, BOTH_MODELS, .sites_per_flip = 1},
    {"three", plain_names, 5, 3, BOTH_MODELS, .sites_per_flip = 50, .decades = 2},
    {"large", odd_names, 8, 75, BOTH_MODELS, .sites_per_flip = 1, .decades = 3},
    {"alone", plain_names, 1, 1, 1 << MODEL_FETCH, .transient = true, .sites_per_flip = 1},
    {"ram", plain_names, 2, 6, 1 << MODEL_LOAD, .sites_per_flip = 1, .decades = 1},
    {"harmless", plain_names, 2, 2, BOTH_MODELS, .harmless = true, .sites_per_flip = 1},
};

static void invent_counts(const Shape *shape, ResultTrace *trace, Model model, Random *random)
{
    static const Verdict verdicts[FLAG_CLASSES] = {
        VERDICT_MASKED,  VERDICT_MASKED,   VERDICT_MASKED,        VERDICT_HANG,
        VERDICT_CORRUPT, VERDICT_DETECTED, VERDICT_UNPREDICTABLE, VERDICT_CRASH};
    static const uint64_t shares[FLAG_CLASSES] = {300, 60, 40, 50, 90, 70, 50, 340};
    ResultCounts *counts = &trace->models[model];
    const uint64_t sites = trace->steps * (model == MODEL_FETCH ? 22 : 7);
    for (int flags = 0; flags < (shape->harmless ? FLAG_WRITE : FLAG_CLASSES); flags++) {
        const uint64_t flips =
            sites * (shares[flags] + random_below(random, 20)) / 1000 / shape->sites_per_flip;
        counts->flips[flags][verdicts[flags]] = flips;
        counts->sites += flips * shape->sites_per_flip;
    }
    ResultBlocks blocks = {.executions = results_count(counts, ANY_FAILING, ANY_VERDICT)};
    blocks.failing[model] = 1;
    ARRAY_PUSH(&trace->blocks, blocks);
    counts->failing_exposure = blocks.executions * (100 + random_below(random, 20));
}

static void add_input(Results *results, const char *role, const char *name, Random *random)
{
    ARRAY_PUSH(&results->inputs,
               (ResultInput){text_format("%s", role), text_format("%s", name),
                             text_format("%016llx", (unsigned long long)random_next(random)),
                             random_below(random, 100000)});
}

static Results invent(const Shape *shape)
{
    Random random = {1};
    Results results = {
        .models = shape->models, .transient = shape->transient, .chip_bits = 40 << 20};
    ARRAY_PUSH(&results.facts, (ResultFact){text_format("Command"),
                                            text_format("flipmeter run -o %s", shape->folder)});
    for (size_t flavor = 0; flavor < shape->flavors; flavor++) {
        add_input(&results, "firmware", shape->names[flavor], &random);
    }
    for (size_t i = 0; i < shape->cases; i++) {
        char *name = text_format("case-%zu", i);
        add_input(&results, "case", name, &random);
        const double steps = 1e4 * pow(10, shape->decades * (double)i / (double)shape->cases);
        for (size_t flavor = 0; flavor < shape->flavors; flavor++) {
            ResultTrace *trace = results_add_trace(&results, shape->names[flavor], name);
            trace->steps = (uint64_t)(steps * (1 + 0.2 * (double)(flavor % 3)));
            invent_counts(shape, trace, MODEL_FETCH, &random);
            invent_counts(shape, trace, MODEL_LOAD, &random);
        }
        free(name);
    }
    return results;
}

static void write_report(const Shape *shape, const char *name)
{
    const char *folder = scratch_path(name);
    Results results = invent(shape);
    Error err;
    assert_true(file_make_folder(folder, &err) && sheets_write(&results, folder, &err) &&
                pdf_write(&results, folder, &err));
    char *path = text_format("%s/terminal.txt", name), *printed;
    size_t size;
    FILE *out = open_memstream(&printed, &size);
    terminal_print(&results, out);
    fclose(out);
    scratch_write(path, printed);
    free(printed);
    free(path);
    results_free(&results);
    assert_int_equal(scratch_shell("pdftotext -layout %s/report.pdf", name), 0);
}

static int write_all(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        write_report(&shapes[i], shapes[i].folder);
    }
    return 0;
}

static void closing_table_fits_100_columns(void **state)
{
    (void)state;
    assert_int_equal(scratch_shell("cat */terminal.txt"), 0);
    char *valid = g_utf8_make_valid(scratch_read("stdout"), -1);
    char **lines = g_strsplit(valid, "\n", -1);
    assert_true(g_strv_length(lines) > 10 * COUNT_OF(shapes));
    for (char **line = lines; *line; line++) {
        assert_in_range(g_utf8_strlen(*line, -1), 0, 100);
    }
    g_strfreev(lines);
    g_free(valid);
}

static void missing_numbers_are_never_spelled_out(void **state)
{
    (void)state;
    assert_int_equal(scratch_shell("grep -aiwE 'nan|inf|-0' */*.csv */*.txt"), 1);
    assert_contains(scratch_read("harmless/terminal.txt"), "none of its flips failed");
    assert_contains(scratch_read("harmless/ratios.csv"), "\ncanary-strong,case-0,all,0,0,,0,,0,\n");
}

static void names_stay_text(void **state)
{
    (void)state;
    assert_contains(scratch_read("large/report.txt"), "<b>R&amp;D</b>");
    assert_contains(scratch_read("large/report.txt"), "защита, \"полная\"");
    assert_contains(scratch_read("large/terminal.txt"), "_shadow_stack_O3_b\n");
    assert_contains(scratch_read("large/summary.csv"), "\n'=1+1,case-74,load,");
    assert_int_equal(scratch_shell("wc -l <large/summary.csv"), 0);
    assert_string_equal(scratch_read("stdout"), "1201\n");
}

static void only_what_was_run_is_shown(void **state)
{
    (void)state;
    assert_int_equal(scratch_shell("grep -E 'RAM|load|both' alone/*.csv alone/*.txt"), 1);
    assert_int_equal(scratch_shell("grep -i exposure alone/*.txt"), 1);
    assert_int_equal(scratch_shell("grep -wE 'text|fetch' ram/*.csv ram/*.txt"), 1);
}

static void samples_say_so_in_every_file(void **state)
{
    (void)state;
    assert_contains(scratch_read("three/terminal.txt"), "Estimated from the sample");
    assert_contains(scratch_read("three/report.txt"),
                    "What a flip changes (estimated from a sample)");
    assert_contains(scratch_read("three/outcomes.csv"), "\nplain,RAM,1,");
    assert_contains(scratch_read("three/verdicts.csv"), "\nplain,RAM,1,");
    assert_contains(scratch_read("three/answer.csv"), "\nplain,RAM,1,");
    assert_contains(scratch_read("three/ratios.csv"), "\nplain,case-0,RAM,1,");
    assert_int_equal(scratch_shell("grep -i sample demo/*.txt"), 1);
}

static void words_stay_inside_the_margins(void **state)
{
    (void)state;
    assert_int_equal(
        scratch_shell("for pdf in */report.pdf; do pdftotext -bbox $pdf -; done | awk -F'\"' "
                      "'/<word/ { n++; out += $2 < 36 || $4 < 36 || $6 > 559 }"
                      " END { exit out || n < 1000 }'"),
        0);
}

static void fonts_are_embedded_and_bytes_repeat(void **state)
{
    (void)state;
    assert_int_equal(scratch_shell("pdffonts large/report.pdf | tail -n +3 | tee fonts |"
                                   " grep -vE 'TrueType .* yes +yes +yes'"),
                     1);
    assert_contains(scratch_read("fonts"), "DejaVuSans");
    write_report(&shapes[0], "again");
    assert_int_equal(scratch_shell("diff -r demo again && pdfinfo demo/report.pdf"), 0);
    assert_null(strstr(scratch_read("stdout"), "Date"));
}

static void unwritable_files_are_named(void **state)
{
    (void)state;
    Results results = invent(&shapes[0]);
    Error err;
    assert_false(sheets_write(&results, scratch_path("absent"), &err));
    assert_contains(err.what, "absent/summary.csv");
    assert_false(pdf_write(&results, scratch_path("absent"), &err));
    assert_contains(err.what, "absent/report.pdf");
    results_free(&results);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closing_table_fits_100_columns),
        cmocka_unit_test(missing_numbers_are_never_spelled_out),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(only_what_was_run_is_shown),
        cmocka_unit_test(samples_say_so_in_every_file),
        cmocka_unit_test(words_stay_inside_the_margins),
        cmocka_unit_test(fonts_are_embedded_and_bytes_repeat),
        cmocka_unit_test(unwritable_files_are_named),
    };
    return cmocka_run_group_tests(tests, write_all, NULL);
}
