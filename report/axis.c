#include "report/axis.h"

#include <math.h>
#include <stdio.h>

#include "base/array.h"

static const double max_intervals = AXIS_MAX_TICKS - 1;
static const double rounding_slack = 1e-9;

static void mark_multiples(Axis *axis, double low, double high, double step)
{
    const double first = ceil(low / step - rounding_slack);
    for (int i = 0; i < AXIS_MAX_TICKS && first + i <= high / step + rounding_slack; i++) {
        const double tick = (first + i) * step;
        axis->ticks[axis->tick_count++] = axis->logarithmic ? pow(10, tick) : tick;
    }
}

Axis axis_linear(double low, double high)
{
    static const double round_steps[] = {1, 2, 2.5, 5, 10};
    const double least = (high - low) / max_intervals;
    const double decade = pow(10, floor(log10(least)));
    size_t choice = 0;
    while (choice + 1 < COUNT_OF(round_steps) && round_steps[choice] * decade < least) {
        choice++;
    }
    Axis axis = {.low = low, .high = high};
    mark_multiples(&axis, low, high, round_steps[choice] * decade);
    return axis;
}

Axis axis_logarithmic(double low, double high)
{
    Axis axis = {.low = low, .high = high, .logarithmic = true};
    mark_multiples(&axis, log10(low), log10(high), ceil(log10(high / low) / max_intervals));
    return axis;
}

double axis_position(const Axis *axis, double value)
{
    return axis->logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                             : (value - axis->low) / (axis->high - axis->low);
}

Figure axis_label(const Axis *axis, size_t tick)
{
    const double value = axis->ticks[tick];
    if (axis->low == 0 && value >= 1000) {
        return units_compact(value);
    }
    Figure figure;
    snprintf(figure.text, sizeof figure.text, "%g", value);
    return figure;
}
