/* report/terminal.h: the closing table, as plain text within 100 columns. */
#pragma once
#include <stdio.h>

#include "report/results.h"

void terminal_print(const Results *results, FILE *out);
