#include "report/units.h"

#include <stdio.h>

#include "base/array.h"

Figure units_compact(double value)
{
    static const char *const suffixes[] = {"", " k", " M", " G", " T"};
    size_t scale = 0;
    for (; value >= 999.5 && scale + 1 < COUNT_OF(suffixes); scale++) {
        value /= 1000;
    }
    Figure figure;
    snprintf(figure.text, sizeof figure.text, "%.3g%s", value, suffixes[scale]);
    return figure;
}
