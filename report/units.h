/* report/units.h: numbers as people read them. */
#pragma once

typedef struct {
    char text[32];
} Figure;

/* Three significant digits with k, M, G or T, such as "12.3 M". */
Figure units_compact(double value);
