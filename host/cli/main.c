/* Picks the command, checks its operands, and turns a failure into one message and a status. */
#include <errno.h>

#include "host/cli/commands.h"

typedef struct {
    const char *name, *usage;
    size_t fewest_operands, most_operands;
    const char *operand;
    bool needs_folder;
    bool (*run)(const Options *options, Error *err);
    const char *summary;
} CommandRow;

static const CommandRow commands[COMMAND_COUNT] = {
    [COMMAND_DEMO] =
        {"demo", "[-o DIR]", 0, 0, NULL, false, command_demo,
         "Compare five builds of the example satellite computer, into flipmeter-demo/."},
    [COMMAND_EXPLORE] = {"explore", "FIRMWARE -o DIR [options]", 1, 1, "a firmware image", true,
                         command_explore, "Record test cases for firmware that comes with none."},
    [COMMAND_RUN] = {"run", "FIRMWARE... -o DIR [options]", 1, SIZE_MAX, "a firmware image", true,
                     command_run,
                     "Flip every bit that each build fetches or loads; the first is the baseline."},
    [COMMAND_REPORT] = {"report", "DIR", 1, 1, "the folder of a campaign", false, command_report,
                        "Write a finished campaign's tables and report.pdf again."},
};

static bool print_overview(void)
{
    puts("flipmeter flips every bit that Cortex-M firmware fetches or loads, and reports what "
         "fails.\n");
    for (const CommandRow *row = commands; row < commands + COMMAND_COUNT; row++) {
        printf("  flipmeter %s %s\n      %s\n", row->name, row->usage, row->summary);
    }
    puts("\n  flipmeter COMMAND --help\n  flipmeter --version\n\n"
         "Exit status: 0 done, 2 bad usage or input, 3 anything else.");
    return true;
}

static bool print_help(Command command)
{
    const CommandRow *row = &commands[command];
    printf("Usage: flipmeter %s %s\n%s\n\n", row->name, row->usage, row->summary);
    options_print(command, stdout);
    if (row->needs_folder) {
        puts("\nFIRMWARE is ELF, Intel HEX or a raw binary. SYM is a symbol, symbol+offset or an "
             "address.");
    }
    return true;
}

static bool check_usage(const CommandRow *row, const Options *options, Error *err)
{
    char hint[100];
    snprintf(hint, sizeof hint, "use it as: flipmeter %s %s", row->name, row->usage);
    if (options->operands.count < row->fewest_operands) {
        return error_set(err, ERR_INPUT, hint, "%s needs %s", row->name, row->operand);
    }
    if (options->operands.count > row->most_operands) {
        return error_set(err, ERR_INPUT, hint, "'%s' is one argument too many for %s",
                         options->operands.items[row->most_operands], row->name);
    }
    return !row->needs_folder || options->campaign.folder ||
           error_set(err, ERR_INPUT, hint, "%s needs -o, the folder to write to", row->name);
}

static void print_quoted(FILE *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    if (word[0] && !word[strspn(word, plain)]) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++) {
        if (*word == '\'') {
            fputs("'\\'", out);
        }
        fputc(*word, out);
    }
    fputc('\'', out);
}

/* For the record, in a form that a shell would run again. */
static char *quote_command(int argc, char **argv)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("flipmeter", out);
    for (int i = 0; i < argc; i++) {
        fputc(' ', out);
        print_quoted(out, argv[i]);
    }
    fclose(out);
    return text;
}

static bool run_command(Command command, int argc, char **argv, Error *err)
{
    const CommandRow *row = &commands[command];
    char *typed = quote_command(argc, argv);
    Options options;
    bool done = options_parse(&options, command, argc, argv, err);
    options.campaign.command = typed;
    if (done) {
        done = options.help ? print_help(command)
                            : check_usage(row, &options, err) && row->run(&options, err);
    }
    options_free(&options);
    free(typed);
    return done;
}

static bool dispatch(int argc, char **argv, Error *err)
{
    static const char hint[] = "give demo, explore, run or report; see flipmeter --help";
    if (argc < 1) {
        return error_set(err, ERR_INPUT, hint, "no command is given");
    }
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        if (strcmp(argv[0], commands[command].name) == 0) {
            return run_command(command, argc, argv, err);
        }
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("flipmeter " FLIPMETER_VERSION);
        return true;
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 ||
        strcmp(argv[0], "help") == 0) {
        return print_overview();
    }
    return error_set(err, ERR_INPUT, hint, "there is no command '%s'", argv[0]);
}

static bool flush_output(Error *err)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_set(err, ERR_OTHER, "check where it leads; the files in the folder are whole",
                     "cannot write to standard output: %s", strerror(errno));
}

int main(int argc, char **argv)
{
    Error err = {0};
    if (dispatch(argc - 1, argv + 1, &err) && flush_output(&err)) {
        return 0;
    }
    error_print(&err);
    return (int)err.code;
}
