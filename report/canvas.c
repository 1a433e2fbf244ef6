#include "report/canvas.h"

#include <cairo-pdf.h>
#include <math.h>

#include "base/array.h"
#include "base/file.h"

static const double paragraph_gap = 6, hatch_pitch = 4, dot_radius = 2.6;

static const struct {
    const char *font;
    Colour colour;
} faces[] = {
    [FACE_BODY] = {"DejaVu Sans 9", COLOUR_BLACK},
    [FACE_BOLD] = {"DejaVu Sans Bold 9", COLOUR_BLACK},
    [FACE_NOTE] = {"DejaVu Sans 9", COLOUR_DARK_GREY},
    [FACE_CODE] = {"DejaVu Sans Mono 9", COLOUR_BLACK},
    [FACE_LEAD] = {"DejaVu Sans 11", COLOUR_BLACK},
    [FACE_HEADING] = {"DejaVu Sans Bold 11", COLOUR_BLACK},
    [FACE_TITLE] = {"DejaVu Sans Bold 16", COLOUR_BLACK},
};

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned length)
{
    g_byte_array_append(bytes, data, length);
    return CAIRO_STATUS_SUCCESS;
}

/* Nothing here follows the user's language or screen, which would change the bytes. */
static PangoContext *make_text_context(cairo_t *cairo)
{
    PangoContext *pango = pango_cairo_create_context(cairo);
    pango_cairo_context_set_resolution(pango, 72);
    pango_context_set_language(pango, pango_language_from_string("en"));
    pango_context_set_round_glyph_positions(pango, FALSE);
    return pango;
}

void canvas_open(Canvas *canvas, const char *footer)
{
    GByteArray *bytes = g_byte_array_new();
    cairo_surface_t *surface =
        cairo_pdf_surface_create_for_stream(append_bytes, bytes, PAGE_WIDTH, PAGE_HEIGHT);
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_TITLE, "flipmeter report");
    /* An empty date removes the clock from the file. */
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATE_DATE, "");
    cairo_t *cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
    *canvas = (Canvas){.cairo = cairo,
                       .pango = make_text_context(cairo),
                       .bytes = bytes,
                       .footer = footer,
                       .page = 1,
                       .y = PAGE_MARGIN,
                       .bottom = PAGE_HEIGHT - PAGE_MARGIN};
}

static void end_page(Canvas *canvas)
{
    const double y = canvas->bottom + 12;
    char *number = text_format("%d", canvas->page++);
    canvas_text(canvas, PAGE_MARGIN, y, canvas->footer, (TextStyle){.face = FACE_NOTE});
    canvas_text(canvas, PAGE_WIDTH - PAGE_MARGIN, y, number,
                (TextStyle){.face = FACE_NOTE, .across = 1});
    free(number);
    cairo_show_page(canvas->cairo);
}

bool canvas_save(Canvas *canvas, const char *path, Error *err)
{
    end_page(canvas);
    cairo_surface_t *surface = cairo_get_target(canvas->cairo);
    cairo_status_t status = cairo_status(canvas->cairo);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    const bool saved =
        status == CAIRO_STATUS_SUCCESS
            ? file_write(path, canvas->bytes->data, canvas->bytes->len, err)
            : error_set(err, ERR_OTHER, "install the DejaVu fonts (Debian: fonts-dejavu-core)",
                        "cannot draw '%s': %s", path, cairo_status_to_string(status));
    g_object_unref(canvas->pango);
    cairo_destroy(canvas->cairo);
    g_byte_array_unref(canvas->bytes);
    return saved;
}

void canvas_reserve(Canvas *canvas, double height)
{
    if (canvas->y + height <= canvas->bottom) {
        return;
    }
    end_page(canvas);
    const double page_height = fmax(PAGE_HEIGHT, ceil(height) + 2 * PAGE_MARGIN);
    cairo_pdf_surface_set_size(cairo_get_target(canvas->cairo), PAGE_WIDTH, page_height);
    canvas->y = PAGE_MARGIN;
    canvas->bottom = page_height - PAGE_MARGIN;
}

static void set_colour(cairo_t *cairo, Colour colour)
{
    cairo_set_source_rgb(cairo, (colour >> 16 & 0xff) / 255.0, (colour >> 8 & 0xff) / 255.0,
                         (colour & 0xff) / 255.0);
}

static PangoLayout *lay_out(Canvas *canvas, const char *text, TextStyle style, Box *extent)
{
    PangoLayout *layout = pango_layout_new(canvas->pango);
    PangoFontDescription *font = pango_font_description_from_string(faces[style.face].font);
    pango_layout_set_font_description(layout, font);
    pango_font_description_free(font);
    /* A hyphen added where a name or command breaks would read as part of it. */
    PangoAttrList *attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    pango_layout_set_attributes(layout, attributes);
    pango_attr_list_unref(attributes);
    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_spacing(layout, pango_units_from_double(1.5));
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_width(layout, style.width > 0 ? pango_units_from_double(style.width) : -1);
    char *valid = g_utf8_make_valid(text, -1);
    pango_layout_set_text(layout, valid, -1);
    g_free(valid);
    int width, height;
    pango_layout_get_size(layout, &width, &height);
    *extent = (Box){0, 0, pango_units_to_double(width), pango_units_to_double(height)};
    return layout;
}

Box canvas_measure(Canvas *canvas, const char *text, TextStyle style)
{
    Box extent;
    g_object_unref(lay_out(canvas, text, style, &extent));
    return extent;
}

void canvas_text(Canvas *canvas, double x, double y, const char *text, TextStyle style)
{
    Box extent;
    PangoLayout *layout = lay_out(canvas, text, style, &extent);
    set_colour(canvas->cairo, faces[style.face].colour);
    cairo_move_to(canvas->cairo, x - style.across * extent.width, y - style.down * extent.height);
    pango_cairo_show_layout(canvas->cairo, layout);
    cairo_new_path(canvas->cairo);
    g_object_unref(layout);
}

double canvas_paragraph_height(Canvas *canvas, const char *text, Face face)
{
    const TextStyle style = {.face = face, .width = PAGE_TEXT_WIDTH};
    return canvas_measure(canvas, text, style).height + paragraph_gap;
}

void canvas_paragraph(Canvas *canvas, const char *text, Face face)
{
    const double height = canvas_paragraph_height(canvas, text, face);
    canvas_reserve(canvas, height);
    canvas_text(canvas, PAGE_MARGIN, canvas->y, text,
                (TextStyle){.face = face, .width = PAGE_TEXT_WIDTH});
    canvas->y += height;
}

static void stroke(cairo_t *cairo, Colour colour, double thickness)
{
    set_colour(cairo, colour);
    cairo_set_line_width(cairo, thickness);
    cairo_stroke(cairo);
}

static void add_segment(cairo_t *cairo, double x, double y, double right, double down)
{
    cairo_move_to(cairo, x, y);
    cairo_rel_line_to(cairo, right, down);
}

void canvas_line(Canvas *canvas, double x0, double y0, double x1, double y1, Colour colour,
                 double thickness)
{
    add_segment(canvas->cairo, x0, y0, x1 - x0, y1 - y0);
    stroke(canvas->cairo, colour, thickness);
}

static void draw_hatch(cairo_t *cairo, Box box, unsigned hatch)
{
    for (int i = 0; i * hatch_pitch < box.width + box.height; i++) {
        const double offset = (i + 0.5) * hatch_pitch;
        if (hatch & HATCH_RISING) {
            add_segment(cairo, box.x + offset, box.y, -box.height, box.height);
        }
        if (hatch & HATCH_FALLING) {
            add_segment(cairo, box.x + offset - box.height, box.y, box.height, box.height);
        }
        if (hatch & HATCH_UPRIGHT) {
            add_segment(cairo, box.x + offset, box.y, 0, box.height);
        }
        if ((hatch & HATCH_LEVEL) && offset < box.height) {
            add_segment(cairo, box.x, box.y + offset, box.width, 0);
        }
    }
    stroke(cairo, COLOUR_BLACK, 0.4);
}

void canvas_fill(Canvas *canvas, Box box, Fill fill)
{
    cairo_t *cairo = canvas->cairo;
    cairo_save(cairo);
    cairo_rectangle(cairo, box.x, box.y, box.width, box.height);
    set_colour(cairo, fill.colour);
    cairo_fill_preserve(cairo);
    cairo_clip(cairo);
    /* In a sliver, hatching would only hide the colour. */
    draw_hatch(cairo, box, box.width < hatch_pitch ? 0 : fill.hatch);
    cairo_restore(cairo);
}

void canvas_outline(Canvas *canvas, Box box)
{
    cairo_rectangle(canvas->cairo, box.x, box.y, box.width, box.height);
    stroke(canvas->cairo, COLOUR_BLACK, 0.3);
}

void canvas_box(Canvas *canvas, Box box, Fill fill)
{
    canvas_fill(canvas, box, fill);
    canvas_outline(canvas, box);
}

void canvas_dot(Canvas *canvas, double x, double y, Colour colour)
{
    cairo_arc(canvas->cairo, x, y, dot_radius, 0, 2 * M_PI);
    set_colour(canvas->cairo, colour);
    cairo_fill_preserve(canvas->cairo);
    stroke(canvas->cairo, COLOUR_BLACK, 0.4);
}
