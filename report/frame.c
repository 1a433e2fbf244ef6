#include "report/frame.h"

#include <math.h>

static const double max_name_width = 150, name_padding = 8, panel_gap = 24;
static const double panel_name_height = 17, axis_height = 30, chart_gap = 14, tick_length = 3;
static const double label_padding = 2;
/* Rows grow until two charts fill a page. */
static const double roomy_rows_height = 125, roomy_row_height = 30;

NameColumn frame_name_column(Canvas *canvas, const Results *results, double max_width)
{
    NameColumn names = {.wrap_width = max_width};
    for (size_t flavor = 0; flavor < results->flavors.count; flavor++) {
        const Box extent = canvas_measure(canvas, results->flavors.items[flavor].name,
                                          (TextStyle){.width = max_width});
        names.width = fmax(names.width, extent.width);
        names.row_height = fmax(names.row_height, extent.height + name_padding);
    }
    return names;
}

void frame_draw_name(Canvas *canvas, const NameColumn *names, const char *name, double middle)
{
    canvas_text(canvas, PAGE_MARGIN, middle, name,
                (TextStyle){.width = names->wrap_width, .down = 0.5});
}

static void place_panels(Frame *frame, Box area, double value_width)
{
    const double pitch = area.width / (double)frame->scopes.count;
    for (size_t i = 0; i < frame->scopes.count; i++) {
        frame->panels[i] = (Box){area.x + (double)i * pitch + panel_gap, area.y,
                                 pitch - panel_gap - value_width, area.height};
    }
}

Frame frame_begin(Canvas *canvas, const Results *results, const FrameSpec *spec)
{
    NameColumn names = frame_name_column(canvas, results, max_name_width);
    names.row_height =
        fmax(names.row_height,
             fmin(roomy_row_height, roomy_rows_height / (double)results->flavors.count));
    const double rows_height = names.row_height * (double)results->flavors.count;
    char *title = text_format("%s%s", spec->title,
                              metrics_sampled(results) ? " (estimated from a sample)" : "");
    canvas_reserve(canvas, canvas_paragraph_height(canvas, title, FACE_HEADING) +
                               canvas_paragraph_height(canvas, spec->caption, FACE_NOTE) +
                               spec->legend_height + panel_name_height + rows_height + axis_height);
    canvas_paragraph(canvas, title, FACE_HEADING);
    canvas_paragraph(canvas, spec->caption, FACE_NOTE);
    free(title);

    Frame frame = {
        .scopes = scopes_run(results), .legend_y = canvas->y, .row_height = names.row_height};
    const double top = canvas->y + spec->legend_height + panel_name_height;
    place_panels(&frame,
                 (Box){PAGE_MARGIN + names.width, top, PAGE_TEXT_WIDTH - names.width, rows_height},
                 spec->value_width);
    for (size_t flavor = 0; flavor < results->flavors.count; flavor++) {
        frame_draw_name(canvas, &names, results->flavors.items[flavor].name,
                        frame_y(&frame, flavor));
    }
    canvas->y = top + rows_height + axis_height + chart_gap;
    return frame;
}

void frame_draw_axis(Canvas *canvas, const Frame *frame, size_t panel, const Axis *axis,
                     const char *unit)
{
    const Box box = frame->panels[panel];
    const double middle = box.x + box.width / 2, bottom = box.y + box.height;
    canvas_text(canvas, middle, box.y - 3, scope_name(frame->scopes.items[panel]),
                (TextStyle){.face = FACE_BOLD, .across = 0.5, .down = 1});
    double labelled_to = 0;
    for (size_t i = 0; i < axis->tick_count; i++) {
        const double x = frame_x(frame, panel, axis, axis->ticks[i]);
        canvas_line(canvas, x, box.y, x, bottom, COLOUR_LIGHT_GREY, 0.5);
        canvas_line(canvas, x, bottom, x, bottom + tick_length, COLOUR_BLACK, 0.5);
        const Figure number = axis_label(axis, i);
        const TextStyle style = {.across = 0.5};
        const double half = canvas_measure(canvas, number.text, style).width / 2 + label_padding;
        if (x - half >= labelled_to) {
            canvas_text(canvas, x, bottom + tick_length + 1, number.text, style);
            labelled_to = x + half;
        }
    }
    canvas_line(canvas, box.x, bottom, box.x + box.width, bottom, COLOUR_BLACK, 0.5);
    char *label = text_format("%s%s", unit, axis->logarithmic ? " (log scale)" : "");
    canvas_text(canvas, middle, bottom + axis_height - 2, label,
                (TextStyle){.face = FACE_NOTE, .across = 0.5, .down = 1});
    free(label);
}

double frame_x(const Frame *frame, size_t panel, const Axis *axis, double value)
{
    return frame->panels[panel].x + axis_position(axis, value) * frame->panels[panel].width;
}

double frame_y(const Frame *frame, size_t flavor)
{
    return frame->panels[0].y + ((double)flavor + 0.5) * frame->row_height;
}
