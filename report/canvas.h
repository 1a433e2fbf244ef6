/* report/canvas.h: the pages of a PDF, filled from the top, and the marks made on them.
 * Lengths are in points. One thread at a time may use a Canvas. */
#pragma once
#include <pango/pangocairo.h>
#include <stdint.h>

#include "base/error.h"

/* A4, on its side. */
#define PAGE_WIDTH 842.0
#define PAGE_HEIGHT 595.0
#define PAGE_MARGIN 42.0
#define PAGE_TEXT_WIDTH (PAGE_WIDTH - 2 * PAGE_MARGIN)

/* Okabe and Ito's colours, and greys. */
typedef enum {
    COLOUR_BLACK = 0x000000,
    COLOUR_ORANGE = 0xe69f00,
    COLOUR_SKY = 0x56b4e9,
    COLOUR_GREEN = 0x009e73,
    COLOUR_YELLOW = 0xf0e442,
    COLOUR_BLUE = 0x0072b2,
    COLOUR_VERMILION = 0xd55e00,
    COLOUR_PURPLE = 0xcc79a7,
    COLOUR_DARK_GREY = 0x505050,
    COLOUR_LIGHT_GREY = 0xe0e0e0,
    COLOUR_WHITE = 0xffffff,
} Colour;

enum { HATCH_RISING = 1, HATCH_FALLING = 2, HATCH_UPRIGHT = 4, HATCH_LEVEL = 8 };

/* Hatching tells apart, in greyscale, the colours that are equally light. */
typedef struct {
    Colour colour;
    unsigned hatch;
} Fill;

typedef struct {
    double x, y, width, height;
} Box;

typedef enum {
    FACE_BODY,
    FACE_BOLD,
    FACE_NOTE,
    FACE_CODE,
    FACE_LEAD,
    FACE_HEADING,
    FACE_TITLE
} Face;

typedef struct {
    Face face;
    double width;        /* at which to wrap; 0 for no wrapping */
    double across, down; /* the point of the text that is placed: 0 its left or top, 1 the other */
} TextStyle;

typedef struct {
    cairo_t *cairo;
    PangoContext *pango;
    GByteArray *bytes;
    const char *footer;
    int page; /* from 1 */
    double y; /* where the next thing goes */
    double bottom;
} Canvas;

/* The footer goes on every page, and must last until canvas_save. */
void canvas_open(Canvas *canvas, const char *footer);
/* Writes the file, and frees all that the canvas holds. */
bool canvas_save(Canvas *canvas, const char *path, Error *err);

/* Turns the page unless this height is left. The new page is as tall as it has to be. */
void canvas_reserve(Canvas *canvas, double height);

/* Text is never markup, and need not be valid UTF-8. */
Box canvas_measure(Canvas *canvas, const char *text, TextStyle style);
void canvas_text(Canvas *canvas, double x, double y, const char *text, TextStyle style);
/* Sets text across the page at canvas->y, and moves down past it. */
void canvas_paragraph(Canvas *canvas, const char *text, Face face);
double canvas_paragraph_height(Canvas *canvas, const char *text, Face face);

void canvas_line(Canvas *canvas, double x0, double y0, double x1, double y1, Colour colour,
                 double thickness);
/* A box is a fill with an outline. */
void canvas_fill(Canvas *canvas, Box box, Fill fill);
void canvas_outline(Canvas *canvas, Box box);
void canvas_box(Canvas *canvas, Box box, Fill fill);
void canvas_dot(Canvas *canvas, double x, double y, Colour colour);
