#include "report/pdf.h"

#include <inttypes.h>
#include <math.h>

#include "report/answer.h"
#include "report/frame.h"
#include "report/spreads.h"
#include "report/stacks.h"

static const double line_height = 13, section_gap = 12, label_width = 76;
static const double column_gap = 9, group_gap = 18, max_name_width = 200;

/* The right edge of each column, from the right edge of the names. */
typedef struct {
    double right[ANSWER_MAX_COLUMNS];
    double width;
} Columns;

static double bold_width(Canvas *canvas, const char *text)
{
    return canvas_measure(canvas, text, (TextStyle){.face = FACE_BOLD}).width;
}

static double column_width(Canvas *canvas, const AnswerColumn *column, size_t rows)
{
    double width = bold_width(canvas, column->heading);
    for (size_t row = 0; row < rows; row++) {
        width = fmax(width, canvas_measure(canvas, column->cells[row].text, (TextStyle){0}).width);
    }
    return width;
}

static Columns place_columns(Canvas *canvas, const Answer *answer, size_t rows)
{
    Columns columns = {0};
    for (size_t first = 0, end; first < answer->column_count; first = end) {
        end = answer_group_end(answer, first);
        double span = -column_gap;
        for (size_t i = first; i < end; i++) {
            span += column_gap + column_width(canvas, &answer->columns[i], rows);
            columns.right[i] = span;
        }
        columns.width += group_gap + fmax(span, bold_width(canvas, answer->columns[first].group));
        for (size_t i = first; i < end; i++) {
            columns.right[i] += columns.width - span;
        }
    }
    return columns;
}

static void draw_rule(Canvas *canvas, double right, double thickness)
{
    canvas_line(canvas, PAGE_MARGIN, canvas->y + 2, right, canvas->y + 2, COLOUR_BLACK, thickness);
    canvas->y += 4;
}

static void draw_headings(Canvas *canvas, const Answer *answer, const Columns *columns, double left)
{
    const TextStyle style = {.face = FACE_BOLD, .across = 1};
    const double upper = canvas->y + 1, lower = upper + line_height;
    canvas_text(canvas, PAGE_MARGIN, lower, "flavor", (TextStyle){.face = FACE_BOLD});
    for (size_t i = 0; i < answer->column_count; i++) {
        const AnswerColumn *column = &answer->columns[i];
        if (column->group) {
            const double right = columns->right[answer_group_end(answer, i) - 1];
            canvas_text(canvas, left + right, upper, column->group, style);
        }
        canvas_text(canvas, left + columns->right[i], lower, column->heading, style);
    }
    canvas->y = lower + line_height;
}

static void draw_table(Canvas *canvas, const Results *results, const Answer *answer)
{
    const size_t rows = results->flavors.count;
    const Columns columns = place_columns(canvas, answer, rows);
    const NameColumn names =
        frame_name_column(canvas, results, fmin(max_name_width, PAGE_TEXT_WIDTH - columns.width));
    const double left = PAGE_MARGIN + fmax(names.width, bold_width(canvas, "flavor"));
    draw_rule(canvas, left + columns.width, 0.9);
    draw_headings(canvas, answer, &columns, left);
    draw_rule(canvas, left + columns.width, 0.4);
    for (size_t row = 0; row < rows; row++) {
        canvas_reserve(canvas, names.row_height);
        const double middle = canvas->y + names.row_height / 2;
        frame_draw_name(canvas, &names, results->flavors.items[row].name, middle);
        for (size_t i = 0; i < answer->column_count; i++) {
            canvas_text(canvas, left + columns.right[i], middle, answer->columns[i].cells[row].text,
                        (TextStyle){.across = 1, .down = 0.5});
        }
        canvas->y += names.row_height;
    }
    draw_rule(canvas, left + columns.width, 0.9);
    canvas->y += 6;
}

static void draw_section(Canvas *canvas, const char *heading)
{
    canvas->y += section_gap;
    canvas_reserve(canvas, 4 * line_height);
    canvas_paragraph(canvas, heading, FACE_HEADING);
}

static void draw_entry(Canvas *canvas, const char *label, const char *text, Face face)
{
    const TextStyle style = {.face = face, .width = PAGE_TEXT_WIDTH - label_width};
    const double height = canvas_measure(canvas, text, style).height + 2;
    canvas_reserve(canvas, height);
    canvas_text(canvas, PAGE_MARGIN, canvas->y, label, (TextStyle){.face = FACE_NOTE});
    canvas_text(canvas, PAGE_MARGIN + label_width, canvas->y, text, style);
    canvas->y += height;
}

static void draw_facts(Canvas *canvas, const Results *results)
{
    draw_section(canvas, "How this was run");
    for (size_t i = 0; i < results->facts.count; i++) {
        draw_entry(canvas, results->facts.items[i].label, results->facts.items[i].text, FACE_BODY);
    }
}

static void draw_inputs(Canvas *canvas, const Results *results)
{
    draw_section(canvas, "Inputs, with their XXH64 hashes");
    for (size_t i = 0; i < results->inputs.count; i++) {
        const ResultInput *input = &results->inputs.items[i];
        char *text =
            text_format("%s %9" PRIu64 " bytes  %s", input->hash, input->bytes, input->name);
        draw_entry(canvas, input->role, text, FACE_CODE);
        free(text);
    }
}

bool pdf_write(const Results *results, const char *folder, Error *err)
{
    Answer answer = answer_make(results);
    Canvas canvas;
    canvas_open(&canvas, answer.title);
    canvas_paragraph(&canvas, "Which mitigation costs how much reliability?", FACE_TITLE);
    canvas_paragraph(&canvas, answer.title, FACE_NOTE);
    canvas_paragraph(&canvas, answer.conclusion, FACE_LEAD);
    draw_table(&canvas, results, &answer);
    canvas_paragraph(&canvas, answer.key, FACE_NOTE);
    draw_facts(&canvas, results);
    /* A long list goes last, where it does not stand between the answer and the charts. */
    const bool inputs_in_front =
        canvas.y + (double)(results->inputs.count + 3) * line_height <= canvas.bottom;
    if (inputs_in_front) {
        draw_inputs(&canvas, results);
    }
    canvas.y = canvas.page == 1 ? canvas.bottom : canvas.y + 2 * section_gap;
    stacks_draw_outcomes(&canvas, results);
    stacks_draw_verdicts(&canvas, results);
    spreads_draw(&canvas, results);
    if (!inputs_in_front) {
        draw_inputs(&canvas, results);
    }
    char *path = text_format("%s/report.pdf", folder);
    const bool saved = canvas_save(&canvas, path, err);
    free(path);
    answer_free(&answer);
    return saved;
}
