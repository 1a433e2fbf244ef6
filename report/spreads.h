/* report/spreads.h: the failure probability and the ratios to the baseline over the cases, as in
 * RADSIM's figure 3. */
#pragma once
#include "report/canvas.h"
#include "report/results.h"

void spreads_draw(Canvas *canvas, const Results *results);
