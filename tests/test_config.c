#include "tests/support/inputs.h"

#include <unistd.h>

#define ROM "  rom: {base_addr: 0x08000000, size: 0x1000, permissions: r-x}\n"
#define RAM "  ram: {base_addr: 0x20000000, size: 0x2000, permissions: rw-}\n"
#define CLEAN "memory_map:\n" ROM RAM

static const char *map_of(const Config *config)
{
    return inputs_describe_map(inputs_map(NULL, 0, config));
}

static void assert_is_clean(const Config *config)
{
    assert_non_null(config);
    assert_string_equal(map_of(config), "rom 08000000+1000 r-x\nram 20000000+2000 rw-\n");
}

static void assert_refused(const char *path, const char *cause)
{
    Error err;
    assert_null(config_load(path, &err));
    assert_input_error(&err, cause);
}

/* Writes a config for the image, and loads it from another folder. */
static const Config *rewritten(const Image *image, const Config *config)
{
    Error err;
    assert_int_equal(scratch_shell("mkdir -p out"), 0);
    const MemoryMap *map = inputs_map(&image, 1, config);
    assert_true(config_write(scratch_path("out/config.yml"), map, image, &err));
    const Config *written = inputs_config("include: out/config.yml");
    const Image *again = inputs_image(image->path, written);
    assert_string_equal(inputs_describe_map(inputs_map(&again, 1, written)),
                        inputs_describe_map(map));
    assert_int_equal(again->vector_table, image->vector_table);
    assert_int_equal(again->initial_sp, image->initial_sp);
    assert_int_equal(again->reset_vector, image->reset_vector);
    assert_int_equal(again->symbols.count, image->symbols.count);
    assert_int_equal(again->segments.count, image->segments.count);
    ARRAY_EACH (segment, &image->segments) {
        assert_memory_equal(image_bytes(again, segment->address, segment->size), segment->bytes,
                            segment->size);
    }
    return written;
}

static void a_config_reads_alike_however_it_was_saved(void **state)
{
    (void)state;
    static const char *const FORMS[] = {
        CLEAN,
        "\xef\xbb\xbf" CLEAN,
        "# board\n---\n\nmemory_map:  \n" RAM "\n" ROM "---\n",
        "memory_map:\r\n" ROM "  ram:\r\n    permissions: 'RW-'\r\n    size: 8192\r\n"
        "    base_addr: \"0X2000_0000\" # SRAM\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        assert_is_clean(inputs_config(FORMS[i]));
    }
    Error err;
    Config *config = config_load(inputs_write_utf16("wide.yml", CLEAN), &err);
    assert_is_clean(config);
    config_free(config);
}

static void keys_without_effect_are_named_in_a_warning(void **state)
{
    (void)state;
    const int saved = dup(STDERR_FILENO);
    if (saved < 0) {
        fail();
        return;
    }
    FILE *log = inputs_begin("log", "");
    dup2(fileno(log), STDERR_FILENO);
    const Config *config = inputs_config(CLEAN "hooks: {delay: null}\nEntry_Point: main\n");
    dup2(saved, STDERR_FILENO);
    close(saved);
    fclose(log);
    assert_is_clean(config);
    assert_contains(scratch_read("log"), "no effect: hooks (line 4), Entry_Point (line 5)");
}

static void the_including_file_wins(void **state)
{
    (void)state;
    scratch_write("chip.yml", "memory_map:\n" ROM
                              "  ram: {base_addr: 0x20000000, size: 0x400, permissions: rw-}\n");
    assert_is_clean(inputs_config("memory_map: {ram: {size: 0x2000}}\ninclude: [chip.yml]\n"));
}

static void mistakes_name_the_file_and_line(void **state)
{
    (void)state;
    static const char *const FORMS[][2] = {
        {"", "bad.yml is empty"},
        {"# nothing yet\n", "bad.yml is empty"},
        {"Board settings\n", "bad.yml:1: expected `key: value`"},
        {"memory_map:\n\trom: {}\n", "bad.yml:2: not valid YAML"},
        {CLEAN "# caf\xe9 \n", "bad.yml is not UTF-8"},
        {CLEAN "---\n" CLEAN, "bad.yml:4: a second YAML document"},
        {CLEAN RAM, "bad.yml:4: 'ram' is given twice"},
        {CLEAN "  x: {size: 64K}\n", "bad.yml:4: '64K' is not a whole number"},
        {CLEAN "  x: {base_addr: 08000000}\n", "bad.yml:4: '08000000' could be decimal"},
        {CLEAN "  x: {size: 4, permissions: r--}\n", "bad.yml:4: region 'x' has no `base_addr`"},
        {CLEAN "  x: {permissions: read}\n", "bad.yml:4: expected permissions"},
        {CLEAN "  x: {base_addr: 0xffffff00, size: 257, permissions: r--}\n", "ends beyond"},
        {CLEAN "symbols: {main: 0x08000411}\n", "bad.yml:4: 'main' is not a whole number"},
        {"include: gone.yml\n", "gone.yml': No such file"},
        {"include: [bad.yml, bad.yml]\n", "includes itself"},
    };
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        assert_refused(scratch_write("bad.yml", FORMS[i][0]), FORMS[i][1]);
    }
}

static void oversized_configs_are_refused(void **state)
{
    (void)state;
    static const struct {
        const char *start, *repeated; /* a % in it becomes the count so far */
        unsigned count;
        const char *cause;
    } FORMS[] = {
        {"a: ", "[", 1000000, "nested deeper than the limit of 32"},
        {"", "- ", 1000000, "nested deeper than the limit of 32"},
        {"", "- &a%u x\n", 100000, "anchors than the limit of 256"},
        {"memory_map:\n", "  r%u: {}\n", 257, "regions or keys here than the limit of 256"},
        {"", "#", (4 << 20) + 1, "limit of 4 MiB"},
    };
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        FILE *file = inputs_begin("big.yml", FORMS[i].start);
        for (unsigned count = 0; count < FORMS[i].count; count++) {
            fprintf(file, FORMS[i].repeated, count);
        }
        fclose(file);
        assert_refused(scratch_path("big.yml"), FORMS[i].cause);
    }
}

static void symbols_fill_gaps_unless_they_describe_another_build(void **state)
{
    (void)state;
    const char *path = inputs_link("a.elf", "");
    const Image *image =
        inputs_image(path, inputs_config("symbols: {0x08000411: main, 0x08000415: loop}"));
    assert_int_equal(image_find_symbol(image, "loop")->address, 0x08000414);
    image = inputs_image(path, inputs_config("symbols: {0x08000415: loop, 0x08000401: main}"));
    assert_null(image_find_symbol(image, "loop"));
    assert_int_equal(image_find_symbol(image, "main")->address, 0x08000410);
}

static void a_map_from_the_image_survives_writing(void **state)
{
    (void)state;
    rewritten(inputs_image(inputs_link("a.elf", "-DSTACK_TOP=0x10004000"), NULL), NULL);
}

static void raw_files_and_symbols_survive_writing(void **state)
{
    (void)state;
    inputs_link("a.elf", "");
    const char *path = inputs_convert("a.elf", "-O binary", "app: #1.bin");
    scratch_write("trim.bin", "headTRIM");
    const Config *config = inputs_config(
        "memory_map:\n" RAM
        "  rom: {base_addr: 0x07fff000, size: 0x2000, permissions: r-x, file: 'app*.bin',\n"
        "        load_offset: 0x1000, ivt_offset: 0x200}\n"
        "  otp: {base_addr: 0x1fff7800, size: 0x400, permissions: r--, file: trim.bin,\n"
        "        file_offset: 4}\n"
        "symbols: {0x08000411: main, 0x20000001: 'odd: name'}\n");
    const Image *image = inputs_image(path, config);
    assert_int_equal(image->vector_table, 0x08000200);
    assert_memory_equal(image_bytes(image, 0x1fff7800, 4), "TRIM", 4);
    image = inputs_image(path, rewritten(image, config));
    assert_true(image_find_symbol(image, "main")->is_function);
    assert_int_equal(image_find_symbol(image, "odd: name")->address, 0x20000001);
}

static void a_written_entry_point_follows_each_flavor(void **state)
{
    (void)state;
    const Config *config = inputs_config("entry_point: main\ninitial_sp: 0x20001000\n");
    const Image *image = inputs_image(inputs_link("a.elf", ""), config);
    assert_int_equal(image->reset_vector, 0x08000411);
    assert_int_equal(image->initial_sp, 0x20001000);
    const Config *written = rewritten(image, config);
    const char *moved = inputs_link("b.elf", "-Wl,--section-start=.text=0x08000600");
    assert_int_equal(inputs_image(moved, written)->reset_vector, 0x08000611);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_config_reads_alike_however_it_was_saved),
        cmocka_unit_test(keys_without_effect_are_named_in_a_warning),
        cmocka_unit_test(the_including_file_wins),
        cmocka_unit_test(mistakes_name_the_file_and_line),
        cmocka_unit_test(oversized_configs_are_refused),
        cmocka_unit_test(symbols_fill_gaps_unless_they_describe_another_build),
        cmocka_unit_test(a_map_from_the_image_survives_writing),
        cmocka_unit_test(raw_files_and_symbols_survive_writing),
        cmocka_unit_test(a_written_entry_point_follows_each_flavor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
