#include "host/harden/harden.h"
#include "host/cli/score_options.h"

#define FIELD(name) OWN_FIELD(HardenSettings, name)

/* clang-format off */
static const Option table[] = {
    {"--level", "U|all", value_text, FIELD(level),
     "protect what is vulnerable and scores at least 1 - U, or everything"},
    {"--budget", "PERCENT", value_text, FIELD(budget),
     "in place of --level: the best setting within this run-time overhead"},
    {"--sweep", NULL, value_flag, FIELD(sweep), "in place of --level: compare many settings"},
    {"--rank", "score|measured", value_text, FIELD(rank),
     "measured: protect the share U of the exploitable flips"},
    {"--check", "each|chain|call", value_text, FIELD(check),
     "compare after each duplicate (default), each chain, or two calls"},
    {"--rounds", "all|attacked", value_text, FIELD(rounds),
     "attacked: run the other rounds unprotected"},
    OPTIONS_OF_SCORE,
    {0},
};
/* clang-format on */

static bool run(const Options *options, Error *err)
{
    score_settings(options);
    return harden_run(options->own, err);
}

const Command command_harden = {
    .name = "harden",
    .usage = "SOURCE... --target T --entry FUNCTION --cipher NAME --level U -o DIR [options]",
    .summary = "Duplicate and compare a cipher's sensitive instructions, and measure the gain and "
               "the cost.",
    .notes = SOURCE_NOTES,
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .operand = "a source file",
    .needs_folder = true,
    .example = "aes.c --target cortex-m --entry encrypt --cipher aes128 --budget 100 -o hard",
    .options = table,
    .own_size = sizeof(HardenSettings),
    .run = run,
};
