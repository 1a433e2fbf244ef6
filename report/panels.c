#include "report/panels.h"

Rows panels_begin(Canvas *canvas, const Results *results, size_t panels, double value_width)
{
    const char **names = alloc_zeroed(results->flavors.count, sizeof(const char *));
    for (size_t i = 0; i < results->flavors.count; i++) {
        names[i] = results->flavors.items[i].name;
    }
    Rows rows = {canvas, names,       results->flavors.count,
                 panels, value_width, .row_height = metrics_sampled(results) ? 19 : 15};
    rows_begin(&rows);
    return rows;
}

void panels_end(Rows *rows, const Results *results, const char *whiskers)
{
    if (metrics_sampled(results)) {
        char *note =
            text_format("Estimated from a sample. Whiskers: 95%% interval of %s.", whiskers);
        const TextStyle style = {.face = FACE_NOTE, .width = rows->canvas->width};
        canvas_text(rows->canvas, rows->canvas->left, rows->canvas->y, note, style);
        rows->canvas->y += canvas_measure(rows->canvas, note, style).height + 2;
        free(note);
    }
    free((void *)rows->names);
}

void panels_whisker(const Plot *panel, double y, double low, double high)
{
    if (low < high) {
        const double ends[] = {plot_x(panel, low), plot_x(panel, high)};
        canvas_line(panel->canvas, ends[0], y, ends[1], y, COLOUR_BLACK, 0.7);
        for (size_t i = 0; i < (high <= panel->x.high ? 2 : 1); i++) {
            canvas_line(panel->canvas, ends[i], y - 1.5, ends[i], y + 1.5, COLOUR_BLACK, 0.7);
        }
    }
}
