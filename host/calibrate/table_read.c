/* Tables from CSV: the shipped ones, and users' own. */
#include <csv.h>
#include <string.h>

#include "base/array.h"
#include "base/file.h"
#include "host/calibrate/table.h"
#include "host/toolchain/embed.h"
#include "sim/input/number.h"

EMBED_TEXT(TABLE_CORTEX_M, "tables/cortex-m.csv");
EMBED_TEXT(TABLE_ARM32, "tables/arm32.csv");
EMBED_TEXT(TABLE_AARCH64, "tables/aarch64.csv");
EMBED_TEXT(TABLE_RISCV32, "tables/riscv32.csv");
EMBED_TEXT(TABLE_RISCV64, "tables/riscv64.csv");
EMBED_TEXT(TABLE_MSP430, "tables/msp430.csv");
EMBED_TEXT(TABLE_X86_64, "tables/x86-64.csv");

enum {
    TARGET,
    FAULT,
    BITS,
    CLASS,
    WIDTH,
    FAULTS,
    FIRST_COUNT,
    COLUMNS = FIRST_COUNT + EFFECT_COUNT
};
static const char *const HEADER[COLUMNS] = {"target", "fault", "bits", "class", "width",
                                            "faults", "f1",    "f2",   "f3",    "f4"};
static const char HINT[] = "give a table as `flipmeter calibrate` wrote it for this target";

typedef struct {
    ActivationTable *table;
    char fields[COLUMNS][32];
    size_t column, row;
    Error *err;
    bool failed;
} Reader;

static void take_field(void *text, size_t length, void *context)
{
    Reader *reader = context;
    if (reader->column < COLUMNS) {
        snprintf(reader->fields[reader->column], sizeof reader->fields[0], "%.*s", (int)length,
                 (char *)text);
    }
    reader->column += length > 0 || reader->column > 0;
}

static bool check_header(const Reader *reader)
{
    for (size_t i = 0; i < COLUMNS; i++) {
        if (strcasecmp(reader->fields[i], HEADER[i]) != 0) {
            return error_set(reader->err, ERR_INPUT, HINT, "column %zu is '%s', not '%s'", i + 1,
                             reader->fields[i], HEADER[i]);
        }
    }
    return true;
}

static bool refuse(const Reader *reader, size_t column)
{
    return error_set(reader->err, ERR_INPUT, HINT, "'%s' cannot be its %s", reader->fields[column],
                     HEADER[column]);
}

static bool read_counts(const Reader *reader)
{
    const char(*fields)[32] = reader->fields;
    if (strcmp(fields[TARGET], target_get(reader->table->target)->name) != 0) {
        return refuse(reader, TARGET);
    }
    if (!strcmp(fields[CLASS], "all") || !strcmp(fields[WIDTH], "all")) {
        return true;
    }
    FaultKind fault = 0;
    while (strcmp(fields[FAULT], fault_kind_name(fault)) != 0) {
        if (++fault == FAULT_KINDS) {
            return refuse(reader, FAULT);
        }
    }
    InstructionClass kind = 0;
    while (strcmp(fields[CLASS], instruction_class_name(kind)) != 0) {
        if (++kind == CLASS_COUNT) {
            return refuse(reader, CLASS);
        }
    }
    uint64_t numbers[COLUMNS] = {0};
    for (size_t i = BITS; i < COLUMNS; i++) {
        if (i != CLASS &&
            (!number_parse(fields[i], &numbers[i], reader->err) || numbers[i] >> 48)) {
            return refuse(reader, i);
        }
    }
    const uint64_t width = numbers[WIDTH];
    if (width != 8 && width != 16 && width != 32 && width != 64) {
        return refuse(reader, WIDTH);
    }
    if (numbers[BITS] - 1 >= TABLE_MOST_BITS) {
        return refuse(reader, BITS);
    }
    EffectCounts *cell =
        &reader->table->cells[fault][numbers[BITS] - 1][kind][table_width_index((uint32_t)width)];
    memcpy(cell->of, numbers + FIRST_COUNT, sizeof cell->of);
    return effect_total(*cell) == numbers[FAULTS] || refuse(reader, FAULTS);
}

static void take_row(int end, void *context)
{
    (void)end;
    Reader *reader = context;
    if (reader->column && !reader->failed &&
        !(reader->row++ ? read_counts(reader) : check_header(reader))) {
        reader->failed = !error_prefix(reader->err, "row %zu", reader->row);
    }
    reader->column = 0;
    memset(reader->fields, 0, sizeof reader->fields);
}

static bool parse(ActivationTable *table, TargetId target, const char *text, size_t size,
                  Error *err)
{
    *table = (ActivationTable){.target = target};
    const size_t mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    Reader reader = {.table = table, .err = err};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_parse(&parser, text + mark, size - mark, take_field, take_row, &reader);
    csv_fini(&parser, take_field, take_row, &reader);
    csv_free(&parser);
    for (FaultKind fault = 0; fault < FAULT_KINDS && !reader.failed; fault++) {
        if (!effect_total(table_sum(table, fault, 1, TABLE_ALL, TABLE_ALL))) {
            return error_set(err, ERR_INPUT, HINT, "it has no %s faults of one bit",
                             fault_kind_name(fault));
        }
    }
    return !reader.failed;
}

bool table_shipped(ActivationTable *table, TargetId target, Error *err)
{
    const char *const texts[TARGET_COUNT] = {TABLE_CORTEX_M, TABLE_ARM32,   TABLE_AARCH64,
                                             TABLE_RISCV32,  TABLE_RISCV64, TABLE_MSP430,
                                             TABLE_X86_64};
    return parse(table, target, texts[target], strlen(texts[target]), err) ||
           error_prefix(err, "tables/%s.csv", target_get(target)->name);
}

bool table_load(ActivationTable *table, TargetId target, const char *path, Error *err)
{
    size_t size;
    char *text = file_read(path, &size, err);
    const bool loaded =
        text && (parse(table, target, text, size, err) || error_prefix(err, "%s", path));
    free(text);
    return loaded;
}
