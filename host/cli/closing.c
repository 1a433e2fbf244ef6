#include "host/cli/closing.h"

#include <stdio.h>

bool closing_point_to_results(const char *folder)
{
    fflush(stdout);
    fprintf(stderr,
            "\nreport.pdf and summary.csv are in %s\n"
            "For a paper, `flipmeter report` writes each figure alone.\n",
            folder);
    return true;
}

bool closing_point_to_figures(const char *folder)
{
    fflush(stdout);
    fprintf(stderr, "\nreport.pdf, summary.csv, figures/ and tables/ are in %s\n", folder);
    return true;
}
