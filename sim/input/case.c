#include "sim/input/case.h"

#include <csv.h>
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "sim/input/loader.h"

#define HEADER "event,address,size,value"

typedef enum { COLUMN_EVENT, COLUMN_ADDRESS, COLUMN_SIZE, COLUMN_VALUE, COLUMN_COUNT } Column;

static const char *const COLUMN_NAMES[COLUMN_COUNT] = {"event", "address", "size", "value"};
static const char *const EVENT_NAMES[] = {
    [ROW_READ] = "read", [ROW_PREEMPT] = "preempt", [ROW_IRQ] = "irq"};

static const char ROW_HINT[] =
    "under the header " HEADER
    ", write rows like read,0x40011000,4,0x20 or preempt,,,53 or irq,,,15";

typedef struct {
    Case *rows;
    const Image *image;
    uint32_t line; /* where the current row starts */
    bool in_row;
    ARRAY(char) text;     /* the current row's fields, each ended by a NUL */
    ARRAY(size_t) starts; /* of each field in text */
    size_t width;         /* of the header; 0 until it is read */
    size_t positions[COLUMN_COUNT];
    bool failed;
    Error *err;
} Reader;

static const char *field_at(const Reader *reader, size_t position)
{
    return position < reader->starts.count ? reader->text.items + reader->starts.items[position]
                                           : "";
}

static const char *field(const Reader *reader, Column column)
{
    return field_at(reader, reader->positions[column]);
}

static bool is_blank_from(const Reader *reader, size_t position)
{
    while (position < reader->starts.count && !field_at(reader, position)[0]) {
        position++;
    }
    return position >= reader->starts.count;
}

static bool refuse_header(const Reader *reader, Column missing)
{
    return error_set(
        reader->err, ERR_INPUT, "make " HEADER " the first row, with no title or comment above it",
        "the first row, which starts with '%.60s', is not the header: it has no column "
        "'%s'",
        field_at(reader, 0), COLUMN_NAMES[missing]);
}

static bool read_header(Reader *reader)
{
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        size_t matches = 0;
        for (size_t position = 0; position < reader->starts.count; position++) {
            if (strcasecmp(field_at(reader, position), COLUMN_NAMES[column]) == 0) {
                reader->positions[column] = position;
                matches++;
            }
        }
        if (matches == 0) {
            return refuse_header(reader, column);
        }
        if (matches > 1) {
            return error_set(reader->err, ERR_INPUT,
                             "rename or remove the column that is not meant",
                             "the header has the column '%s' twice", COLUMN_NAMES[column]);
        }
    }
    reader->width = reader->starts.count;
    return true;
}

static bool read_number(const Reader *reader, Column column, uint64_t *number)
{
    const char *text = field(reader, column);
    const Symbol *symbol;
    if (!text[0]) {
        return error_set(reader->err, ERR_INPUT, ROW_HINT, "the %s is missing",
                         COLUMN_NAMES[column]);
    }
    if (!symbols_resolve(reader->image, text, number, &symbol, reader->err)) {
        return error_prefix(reader->err, "%s", COLUMN_NAMES[column]);
    }
    /* Firmware that reads a function's address expects a pointer that it can call. */
    *number |= column == COLUMN_VALUE && symbol && symbol->is_function;
    return true;
}

static bool read_access(const Reader *reader, Row *row)
{
    uint64_t address = 0, size = 0, value = 0;
    if (!read_number(reader, COLUMN_ADDRESS, &address) ||
        !read_number(reader, COLUMN_SIZE, &size) || !read_number(reader, COLUMN_VALUE, &value)) {
        return false;
    }
    if (address > UINT32_MAX) {
        return error_set(reader->err, ERR_INPUT, "addresses end at 0xffffffff",
                         "the address %.80s does not fit in 32 bits",
                         field(reader, COLUMN_ADDRESS));
    }
    if (size != 1 && size != 2 && size != 4) {
        return error_set(reader->err, ERR_INPUT, "give the size in bytes: 1, 2 or 4",
                         "a read cannot have the size %.80s", field(reader, COLUMN_SIZE));
    }
    if (value >> (8 * size)) {
        return error_set(reader->err, ERR_INPUT, "correct the value or the size",
                         "the value %.80s does not fit in %" PRIu64 " bits",
                         field(reader, COLUMN_VALUE), 8 * size);
    }
    row->address = (uint32_t)address;
    row->size = (uint8_t)size;
    row->value = (uint32_t)value;
    return true;
}

bool case_can_raise(uint64_t exception)
{
    enum { NMI = 2, SVCALL = 11, PENDSV = 14 };
    return exception == NMI || exception == SVCALL ||
           (exception >= PENDSV && exception < CASE_EXCEPTIONS);
}

static bool read_exception(const Reader *reader, Row *row)
{
    const Case *rows = reader->rows;
    uint64_t number = 0;
    if (field(reader, COLUMN_ADDRESS)[0] || field(reader, COLUMN_SIZE)[0]) {
        return error_set(reader->err, ERR_INPUT, ROW_HINT,
                         "'%s' takes no address or size, only an exception number as its value",
                         EVENT_NAMES[row->kind]);
    }
    if (!read_number(reader, COLUMN_VALUE, &number)) {
        return false;
    }
    if (!case_can_raise(number)) {
        return error_set(reader->err, ERR_INPUT,
                         "use 2 (NMI), 11 (SVCall), 14 (PendSV), 15 (SysTick), or 16 to 255: "
                         "a peripheral's IRQ number plus 16",
                         "%" PRIu64 " is not an exception that a case can raise", number);
    }
    if (row->kind == ROW_PREEMPT &&
        (!rows->count || rows->items[rows->count - 1].kind == ROW_IRQ)) {
        return error_set(reader->err, ERR_INPUT,
                         "move it below the read that it interrupts, or make it an irq row",
                         "a preempt row must follow a read or another preempt");
    }
    row->value = (uint32_t)number;
    return true;
}

static bool read_row(const Reader *reader)
{
    if (!is_blank_from(reader, reader->width)) {
        return error_set(reader->err, ERR_INPUT,
                         "write numbers without commas, and name every column",
                         "the row has more columns than the header");
    }
    const char *event = field(reader, COLUMN_EVENT);
    Row row = {.line = reader->line};
    while (row.kind < COUNT_OF(EVENT_NAMES) && strcasecmp(event, EVENT_NAMES[row.kind]) != 0) {
        row.kind++;
    }
    if (row.kind == COUNT_OF(EVENT_NAMES)) {
        return error_set(reader->err, ERR_INPUT, ROW_HINT,
                         "the event '%.60s' is not read, preempt or irq", event);
    }
    if (!(row.kind == ROW_READ ? read_access(reader, &row) : read_exception(reader, &row))) {
        return false;
    }
    ARRAY_PUSH(reader->rows, row);
    return true;
}

static void on_field(void *text, size_t length, void *context)
{
    Reader *reader = context;
    ARRAY_PUSH(&reader->starts, reader->text.count);
    ARRAY_RESERVE(&reader->text, reader->text.count + length + 1);
    memcpy(reader->text.items + reader->text.count, text, length + 1);
    reader->text.count += length + 1;
}

static void on_row_end(int terminator, void *context)
{
    (void)terminator;
    Reader *reader = context;
    if (!reader->failed && !is_blank_from(reader, 0)) {
        reader->failed = !(reader->width ? read_row(reader) : read_header(reader));
    }
    reader->text.count = reader->starts.count = 0;
    reader->in_row = false;
}

/* Spreadsheets choose the separator by locale. The header shows it. */
static unsigned char separator_of(const char *text)
{
    const char *first = strpbrk(text + strspn(text, " \t\r\n"), ",;\t");
    return first ? (unsigned char)*first : ',';
}

/* Feeds libcsv a line at a time, since it does not count them. */
static bool read_lines(Reader *reader, const char *text)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, separator_of(text));
    bool is_csv = true;
    for (uint32_t line = 1; *text && is_csv && !reader->failed; line++) {
        size_t length = strcspn(text, "\r\n");
        length += text[length] == '\r';
        length += text[length] == '\n';
        reader->line = reader->in_row ? reader->line : line;
        reader->in_row = true;
        is_csv = csv_parse(&parser, text, length, on_field, on_row_end, reader) == length;
        text += length;
    }
    is_csv = is_csv && csv_fini(&parser, on_field, on_row_end, reader) == 0;
    csv_free(&parser);
    return !reader->failed &&
           (is_csv ||
            error_set(reader->err, ERR_INPUT, "remove it, or put quotes around the whole field",
                      "a quotation mark is misplaced or never closed"));
}

bool case_load(Case *rows, const char *path, const Image *image, Error *err)
{
    *rows = (Case){0};
    size_t size;
    char *text = file_read(path, &size, err);
    if (!text) {
        return false;
    }
    Reader reader = {.rows = rows, .image = image, .err = err};
    bool loaded = false;
    if (strlen(text) != size) {
        error_set(err, ERR_INPUT, "save it as CSV in UTF-8",
                  "%s is not UTF-8 text: it may be UTF-16, a workbook or another binary file",
                  path);
    } else if (!read_lines(&reader, skip_byte_order_mark(text))) {
        error_prefix(err, "%s:%" PRIu32, path, reader.line);
    } else {
        loaded = reader.width || error_set(err, ERR_INPUT, ROW_HINT, "%s is empty", path);
    }
    if (!loaded) {
        ARRAY_FREE(rows);
    }
    ARRAY_FREE(&reader.text);
    ARRAY_FREE(&reader.starts);
    free(text);
    return loaded;
}

/* Returns false, and writes nothing, unless the address is in a buffer that has a symbol. */
static bool write_symbol(FILE *out, const Image *image, uint32_t address)
{
    const Hook *buffer = hooks_buffer_at(&image->hooks, address);
    const Symbol *symbol = NULL;
    uint64_t base;
    Error ignored;
    if (!buffer || !symbols_resolve(image, buffer->place, &base, &symbol, &ignored) || !symbol) {
        return false;
    }
    char *text = text_format("%s+%" PRIu64, symbol->name, address - symbol->address);
    if (strpbrk(text, ",\"\r\n")) {
        csv_fwrite(out, text, strlen(text));
    } else {
        fputs(text, out);
    }
    free(text);
    return true;
}

static void write_read(FILE *out, const Image *image, const Row *row)
{
    fputs("read,", out);
    if (!write_symbol(out, image, row->address)) {
        fprintf(out, "0x%08" PRIx32, row->address);
    }
    fprintf(out, ",%u,", row->size);
    if (row->size < 4 || !write_symbol(out, image, row->value)) {
        fprintf(out, "0x%" PRIx32, row->value);
    }
    fputc('\n', out);
}

bool case_write(const Case *rows, const char *path, const Image *image, Error *err)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputs(HEADER "\n", out);
    ARRAY_EACH (row, rows) {
        if (row->kind == ROW_READ) {
            write_read(out, image, row);
        } else {
            fprintf(out, "%s,,,%" PRIu32 "\n", EVENT_NAMES[row->kind], row->value);
        }
    }
    fclose(out);
    const bool written = file_write(path, text, size, err);
    free(text);
    return written;
}

void case_move(Case *rows, const Image *from, const Image *to)
{
    ARRAY_EACH (row, rows) {
        if (row->kind == ROW_READ) {
            row->address = hooks_move_address(&from->hooks, &to->hooks, row->address);
            row->value = row->size == 4 ? hooks_move_address(&from->hooks, &to->hooks, row->value)
                                        : row->value;
        }
    }
}
