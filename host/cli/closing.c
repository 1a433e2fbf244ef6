#include "host/cli/closing.h"

#include <stdio.h>

bool closing_point_to_results(const char *folder)
{
    fflush(stdout);
    fprintf(stderr, "\nreport.pdf and summary.csv are in %s\n", folder);
    return true;
}
