/* host/cli/closing.h: a command's last line. */
#pragma once
#include <stdbool.h>

/* Returns true. */
bool closing_point_to_results(const char *folder);
bool closing_point_to_figures(const char *folder);
