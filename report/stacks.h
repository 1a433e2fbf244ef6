/* report/stacks.h: the flips of a mean case as stacked bars. */
#pragma once
#include "report/canvas.h"
#include "report/results.h"

/* By which sequences differ from the reference's, as in RADSIM's figure 2. */
void stacks_draw_outcomes(Canvas *canvas, const Results *results);
void stacks_draw_verdicts(Canvas *canvas, const Results *results);
