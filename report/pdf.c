#include "report/pdf.h"

#include <inttypes.h>
#include <math.h>

#include "report/answer.h"
#include "report/frame.h"
#include "report/pages.h"
#include "report/spreads.h"
#include "report/stacks.h"

static const double line_height = 13, section_gap = 12, label_width = 76;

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
    pages_open(&canvas, answer.title);
    canvas_paragraph(&canvas, "Which mitigation costs how much reliability?", FACE_TITLE);
    canvas_paragraph(&canvas, answer.title, FACE_NOTE);
    canvas_paragraph(&canvas, answer.conclusion, FACE_LEAD);
    tabular_draw(&answer.table, &canvas);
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
    const bool saved = pages_save(&canvas, path, err);
    free(path);
    answer_free(&answer);
    return saved;
}
