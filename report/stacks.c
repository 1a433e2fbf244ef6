#include "report/stacks.h"

#include <math.h>

#include "report/frame.h"
#include "report/plot.h"

static const double legend_height = 32;
static const double thickest_bar = 20, bar_gap = 6;

typedef struct {
    const char *label;
    int flags, verdict;
    Fill fill;
} Layer;

/* The harmful come first, since only the layers that start at the axis can be compared by eye. */
static const Layer outcome_layers[FLAG_CLASSES] = {
    {"all three", FLAG_ALL, ANY_VERDICT, {COLOUR_BLUE, 0}},
    {"read + write", FLAG_READ | FLAG_WRITE, ANY_VERDICT, {COLOUR_VERMILION, HATCH_RISING}},
    {"path + write", FLAG_PATH | FLAG_WRITE, ANY_VERDICT, {COLOUR_PURPLE, HATCH_FALLING}},
    {"write", FLAG_WRITE, ANY_VERDICT, {COLOUR_ORANGE, HATCH_RISING | HATCH_FALLING}},
    {"path + read", FLAG_PATH | FLAG_READ, ANY_VERDICT, {COLOUR_GREEN, HATCH_UPRIGHT}},
    {"read", FLAG_READ, ANY_VERDICT, {COLOUR_YELLOW, HATCH_LEVEL}},
    {"path", FLAG_PATH, ANY_VERDICT, {COLOUR_SKY, 0}},
    {"none", 0, ANY_VERDICT, {COLOUR_LIGHT_GREY, 0}},
};

static const Layer verdict_layers[VERDICT_COUNT] = {
    {"corrupt", ANY_FLAGS, VERDICT_CORRUPT, {COLOUR_VERMILION, HATCH_RISING}},
    {"crash", ANY_FLAGS, VERDICT_CRASH, {COLOUR_BLUE, 0}},
    {"unpredictable", ANY_FLAGS, VERDICT_UNPREDICTABLE, {COLOUR_PURPLE, HATCH_FALLING}},
    {"hang", ANY_FLAGS, VERDICT_HANG, {COLOUR_YELLOW, HATCH_LEVEL}},
    {"detected", ANY_FLAGS, VERDICT_DETECTED, {COLOUR_GREEN, HATCH_UPRIGHT}},
    {"masked", ANY_FLAGS, VERDICT_MASKED, {COLOUR_LIGHT_GREY, 0}},
};

typedef struct {
    const char *title, *caption;
    const Layer *layers;
    size_t layer_count;
} Stack;

static void draw_legend(Canvas *canvas, const Stack *stack, double y)
{
    LegendEntry entries[FLAG_CLASSES];
    for (size_t i = 0; i < stack->layer_count; i++) {
        entries[i] = (LegendEntry){stack->layers[i].label, .look.fill = stack->layers[i].fill};
    }
    const double below = canvas->y;
    canvas->y = y;
    plot_legend(canvas, entries, stack->layer_count);
    canvas->y = below;
}

static double all_flips(const Results *results, size_t flavor, Scope scope)
{
    return metrics_mean_flips(results, flavor, scope, ANY_FLAGS, ANY_VERDICT);
}

/* On white, so that no grid line runs through it. */
static void draw_total(Canvas *canvas, double x, double middle, double flips)
{
    const Figure total = units_compact(flips);
    const TextStyle style = {.down = 0.5};
    const Box extent = canvas_measure(canvas, total.text, style);
    canvas_fill(canvas, (Box){x, middle - extent.height / 2, extent.width, extent.height},
                (Fill){COLOUR_WHITE, 0});
    canvas_text(canvas, x, middle, total.text, style);
}

static void draw_panel(Canvas *canvas, const Results *results, const Stack *stack,
                       const Frame *frame, size_t panel)
{
    const Scope scope = frame->scopes.items[panel];
    double longest = AXIS_MAX_TICKS - 1; /* so that no tick is a fraction of a flip */
    for (size_t flavor = 0; flavor < results->flavors.count; flavor++) {
        longest = fmax(longest, all_flips(results, flavor, scope));
    }
    const Axis axis = axis_linear(0, longest);
    frame_draw_axis(canvas, frame, panel, &axis,
                    results->cases.count > 1 ? "flips, mean over the cases" : "flips");
    const double height = fmin(thickest_bar, frame->row_height - bar_gap);
    for (size_t flavor = 0; flavor < results->flavors.count; flavor++) {
        const Box area = frame->panels[panel];
        const double middle = frame_y(frame, flavor);
        Box box = {area.x, middle - height / 2, 0, height};
        for (size_t i = 0; i < stack->layer_count; i++) {
            const Layer *layer = &stack->layers[i];
            const double flips =
                metrics_mean_flips(results, flavor, scope, layer->flags, layer->verdict);
            if (flips > 0) {
                box.width = axis_position(&axis, flips) * area.width;
                canvas_fill(canvas, box, layer->fill);
                box.x += box.width;
            }
        }
        /* Outlines around the layers would merge the thin ones into a black band. */
        canvas_outline(canvas, (Box){area.x, box.y, box.x - area.x, height});
        draw_total(canvas, box.x + 3, middle, all_flips(results, flavor, scope));
    }
}

static void draw_stack(Canvas *canvas, const Results *results, const Stack *stack)
{
    const FrameSpec spec = {stack->title, stack->caption, legend_height, .value_width = 38};
    const Frame frame = frame_begin(canvas, results, &spec);
    draw_legend(canvas, stack, frame.legend_y);
    for (size_t panel = 0; panel < frame.scopes.count; panel++) {
        draw_panel(canvas, results, stack, &frame, panel);
    }
}

void stacks_draw_outcomes(Canvas *canvas, const Results *results)
{
    const Stack stack = {"What a flip changes",
                         "Which of the path, the MMIO reads and the writes differ from the "
                         "reference run. The first four classes fail. Data: outcomes.csv.",
                         outcome_layers, COUNT_OF(outcome_layers)};
    draw_stack(canvas, results, &stack);
}

void stacks_draw_verdicts(Canvas *canvas, const Results *results)
{
    const Stack stack = {"How a faulty run ends",
                         "The verdict is what happens first. A crash, hang or detection fails too, "
                         "unless every write had been made. Data: verdicts.csv.",
                         verdict_layers, COUNT_OF(verdict_layers)};
    draw_stack(canvas, results, &stack);
}
