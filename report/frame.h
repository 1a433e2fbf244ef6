/* report/frame.h: what all charts share: a heading, a row for each flavor with its name on the
 * left, and a panel with its own axis for each scope. */
#pragma once
#include "report/axis.h"
#include "report/canvas.h"
#include "report/metrics.h"

#define PAGE_MARGIN 42.0
#define PAGE_TEXT_WIDTH 511.0

/* The flavors' names, wrapped to one width. Every row is as tall as the tallest. */
typedef struct {
    double wrap_width;
    double width; /* of the widest */
    double row_height;
} NameColumn;

NameColumn frame_name_column(Canvas *canvas, const Results *results, double max_width);
void frame_draw_name(Canvas *canvas, const NameColumn *names, const char *name, double middle);

typedef struct {
    const char *title, *caption;
    double legend_height; /* left free under the caption */
    double value_width;   /* left free on the right of each panel */
} FrameSpec;

typedef struct {
    Scopes scopes;
    Box panels[SCOPE_COUNT];
    double legend_y, row_height;
} Frame;

/* Takes the room for a whole chart on one page, and draws its heading and names. */
Frame frame_begin(Canvas *canvas, const Results *results, const FrameSpec *spec);
/* Draws a panel's name, grid and ticks, with the unit under them. */
void frame_draw_axis(Canvas *canvas, const Frame *frame, size_t panel, const Axis *axis,
                     const char *unit);

double frame_x(const Frame *frame, size_t panel, const Axis *axis, double value);
double frame_y(const Frame *frame, size_t flavor); /* the middle of its row */
