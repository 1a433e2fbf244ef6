/* host/cli/options.h: the command line. One table gives the parser and the help. */
#pragma once
#include <stdio.h>

#include "host/campaign/settings.h"

typedef enum { COMMAND_DEMO, COMMAND_EXPLORE, COMMAND_RUN, COMMAND_REPORT, COMMAND_COUNT } Command;

/* Points into argv. */
typedef struct {
    CampaignSettings campaign; /* explore and demo take their share of it */
    Texts operands;
    double seconds;
    uint64_t runs;
    bool help;
} Options;

/* argv[0] is the command's name. The caller frees the options either way. */
bool options_parse(Options *options, Command command, int argc, char **argv, Error *err);
void options_free(Options *options);
void options_print(Command command, FILE *out);
