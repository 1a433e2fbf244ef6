#include "report/spreads.h"

#include <math.h>

#include "report/answer.h"
#include "report/frame.h"

enum { FEWEST_CASES_FOR_BOX = 5 };
static const double box_height = 9, value_width = 50;
static const double widest_linear_range = 100, least_ratio_margin = 0.005;

/* A probability starts at 0 and a ratio takes in 1, so that no difference looks larger than it is.
 */
static Axis choose_axis(const Results *results, Quantity quantity)
{
    double low = quantity.ratio ? 1 : INFINITY, high = quantity.ratio ? 1 : 0;
    for (size_t flavor = 0; flavor < results->flavors.count; flavor++) {
        const Spread spread = metrics_spread(results, flavor, quantity);
        low = fmin(low, spread.minimum);
        high = fmax(high, spread.maximum);
    }
    if (low > 0 && high > widest_linear_range * low) {
        return axis_logarithmic(low / 1.5, high * 1.5);
    }
    if (!quantity.ratio) {
        return axis_linear(0, high > 0 ? fmin(1.05 * high, 1) : 1);
    }
    const double margin = fmax(0.05 * (high - low), least_ratio_margin);
    return axis_linear(fmax(0, low - margin), high + margin);
}

typedef struct {
    Canvas *canvas;
    const Results *results;
    const Frame *frame;
    size_t index;
    Quantity quantity;
    Axis axis;
} Panel;

static double panel_x(const Panel *panel, double value)
{
    return frame_x(panel->frame, panel->index, &panel->axis, value);
}

static void draw_cases(const Panel *panel, size_t flavor)
{
    for (size_t i = 0; i < panel->results->cases.count; i++) {
        const double value = metrics_value(panel->results, flavor, i, panel->quantity);
        if (!isnan(value)) {
            canvas_marker(panel->canvas, panel_x(panel, value), frame_y(panel->frame, flavor),
                          MARKER_CIRCLE, COLOUR_SKY);
        }
    }
}

static void draw_row(const Panel *panel, size_t flavor)
{
    Canvas *canvas = panel->canvas;
    const Spread spread = metrics_spread(panel->results, flavor, panel->quantity);
    const Box area = panel->frame->panels[panel->index];
    const double y = frame_y(panel->frame, flavor), top = y - box_height / 2;
    const Figure median =
        panel->quantity.ratio ? units_ratio(spread.median) : units_probability(spread.median);
    canvas_text(canvas, area.x + area.width + 7, y, median.text, (TextStyle){.down = 0.5});
    if (spread.cases == 0) {
        return;
    }
    canvas_line(canvas, panel_x(panel, spread.minimum), y, panel_x(panel, spread.maximum), y,
                COLOUR_BLACK, 0.6);
    if (panel->results->cases.count < FEWEST_CASES_FOR_BOX) {
        draw_cases(panel, flavor);
        return;
    }
    const double left = panel_x(panel, spread.lower_quartile), x = panel_x(panel, spread.median);
    canvas_box(canvas, (Box){left, top, panel_x(panel, spread.upper_quartile) - left, box_height},
               (Fill){COLOUR_SKY, 0});
    canvas_line(canvas, x, top, x, top + box_height, COLOUR_BLACK, 1.4);
}

static void draw_panel(const Panel *panel)
{
    const bool ratio = panel->quantity.ratio;
    frame_draw_axis(panel->canvas, panel->frame, panel->index, &panel->axis,
                    ratio ? "ratio" : "probability");
    if (ratio) {
        const Box area = panel->frame->panels[panel->index];
        const double x = panel_x(panel, 1);
        canvas_line(panel->canvas, x, area.y, x, area.y + area.height, COLOUR_VERMILION, 0.7);
    }
    for (size_t flavor = 0; flavor < panel->results->flavors.count; flavor++) {
        draw_row(panel, flavor);
    }
}

static const char *describe_marks(const Results *results)
{
    if (results->cases.count >= FEWEST_CASES_FOR_BOX) {
        return "Lines span all cases and boxes the middle half; the bar and the number are the "
               "median. Data: ratios.csv, answer.csv.";
    }
    return results->cases.count > 1
               ? "Each dot is a case, and the number is the median. Data: ratios.csv, answer.csv."
               : "Data: ratios.csv.";
}

static void draw_chart(Canvas *canvas, const Results *results, Metric metric, bool ratio,
                       const char *title, const char *meaning)
{
    char *caption = text_format("%s %s", meaning, describe_marks(results));
    const Frame frame = frame_begin(canvas, results, &(FrameSpec){title, caption, 0, value_width});
    free(caption);
    for (size_t i = 0; i < frame.scopes.count; i++) {
        const Quantity quantity = {metric, frame.scopes.items[i], ratio};
        draw_panel(&(Panel){canvas, results, &frame, i, quantity, choose_axis(results, quantity)});
    }
}

/* There is none for a flavor alone, or where the baseline's number is zero throughout. */
static bool has_ratio(const Results *results, Metric metric)
{
    return results->flavors.count > 1 &&
           metrics_spread(results, 0, (Quantity){metric, SCOPE_ALL, true}).cases > 0;
}

static void draw_failing_ratio(Canvas *canvas, const Results *results)
{
    if (has_ratio(results, METRIC_FAILING)) {
        draw_chart(canvas, results, METRIC_FAILING, true, "Failing flips, against the first flavor",
                   "Unlike the probability, this does not saturate on long cases.");
    }
}

void spreads_draw(Canvas *canvas, const Results *results)
{
    const bool saturated = answer_saturated(results);
    if (saturated) {
        draw_failing_ratio(canvas, results);
    }
    draw_chart(canvas, results, METRIC_PROBABILITY, false, "Failure probability",
               "The chance that a case fails if one random bit of the chip flips in each "
               "execution of a basic block.");
    if (has_ratio(results, METRIC_PROBABILITY)) {
        draw_chart(canvas, results, METRIC_PROBABILITY, true,
                   "Failure probability, against the first flavor",
                   saturated ? "These probabilities are high enough to push their ratios toward 1."
                             : "Above 1, a flavor fails more often.");
    }
    if (!saturated) {
        draw_failing_ratio(canvas, results);
    }
    if (has_ratio(results, METRIC_EXPOSURE)) {
        draw_chart(canvas, results, METRIC_EXPOSURE, true, "Exposure, against the first flavor",
                   "Each failing flip is weighted by the steps for which its bit waits to be "
                   "used, in a core that never sleeps.");
    }
}
