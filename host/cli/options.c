#include "host/cli/options.h"

#include <getopt.h>
#include <omp.h>
#include <strings.h>

#include "host/cli/values.h"

enum {
    DEMO = 1 << COMMAND_DEMO,
    EXPLORE = 1 << COMMAND_EXPLORE,
    RUN = 1 << COMMAND_RUN,
    ALL = (1 << COMMAND_COUNT) - 1,
};

/* What getopt_long returns for an operand, and for the first row of the table. */
enum { CODE_OPERAND = 1, CODE_FIRST_ROW = 256 };

typedef struct {
    const char *name;  /* with its dashes */
    const char *value; /* NULL if it takes none */
    uint32_t commands;
    ValueReader *read;
    size_t field;
    const char *help;
} Option;

#define FIELD(name) offsetof(Options, campaign.name)

/* clang-format off */
static const Option table[] = {
    {"-o", "DIR", DEMO | EXPLORE | RUN, value_text, FIELD(folder),
     "the folder to write to"},
    {"--case", "FILE|DIR", RUN, value_texts, FIELD(cases),
     "a case, or a folder's *.csv and its config.yml; may repeat"},
    {"--config", "FILE", EXPLORE | RUN, value_text, FIELD(config),
     "a config.yml with the memory map (default: from the images)"},
    {"--cpu", "CORE", EXPLORE | RUN, value_cpu, FIELD(cpu),
     "cortex-m0, -m3, -m4 or -m7 (default: from the images, else -m4)"},
    {"--start", "SYM", RUN, value_text, FIELD(start),
     "where flips begin (default: main, else reset)"},
    {"--end", "SYM", RUN, value_text, FIELD(end),
     "where the run ends (default: where the case runs out)"},
    {"--output", "SYM[:BYTES]", RUN, value_texts, FIELD(outputs),
     "memory that must be right at the end; may repeat"},
    {"--detect", "SYM", RUN, value_texts, FIELD(detect),
     "reaching it is a detection; may repeat; replaces the defaults"},
    {"--idle", "SYM", EXPLORE | RUN, value_texts, FIELD(idle),
     "a function that waits for an interrupt; may repeat"},
    {"--models", "LIST", RUN, value_models, FIELD(models),
     "what to flip: fetch, load or both (default: fetch,load)"},
    {"--transient", NULL, RUN, value_flag, FIELD(transient),
     "a flip lasts for one fetch or read, not until overwritten"},
    {"--sample", "N", RUN, value_count, FIELD(sample),
     "run N random sites for each flavor and case (default: all)"},
    {"--time", "SECONDS", EXPLORE, value_seconds, offsetof(Options, seconds),
     "how long to search (default: 30)"},
    {"--runs", "N", EXPLORE, value_count, offsetof(Options, runs),
     "search for N runs instead, which always gives the same cases"},
    {"--seed", "N", EXPLORE | RUN, value_number, FIELD(seed),
     "for all random choices (default: 1)"},
    {"--flips", "FILE", RUN, value_text, FIELD(flips),
     "also write a CSV row for each flip"},
    {"--engine", "auto|unicorn", RUN, value_engine, FIELD(engine),
     "unicorn is the slow reference (default: auto)"},
    {"--verify", "N", RUN, value_number, FIELD(verify),
     "run N flips of each flavor and case again on Unicorn (default: 32)"},
    {"--hang-steps", "N", RUN, value_limit, FIELD(limits.hang_steps),
     "extra steps without MMIO that make a hang (default: 10000)"},
    {"--hang-reads", "N", RUN, value_limit, FIELD(limits.hang_reads),
     "extra reads before a write that make a hang (default: 256)"},
    {"--max-steps", "N", RUN, value_limit, FIELD(limits.max_steps),
     "give up on a longer reference run (default: 20000000)"},
    {"-j", "N", DEMO | RUN, value_threads, FIELD(threads),
     "threads; results do not depend on it (default: all cores)"},
    {"--help", NULL, ALL, value_flag, offsetof(Options, help),
     "show this"},
};
/* clang-format on */

enum { ROWS = COUNT_OF(table) };

static Options defaults(void)
{
    return (Options){.campaign = {
                         .limits = LIMITS_DEFAULT,
                         .models = 1 << MODEL_FETCH | 1 << MODEL_LOAD,
                         .seed = 1,
                         .verify = 32,
                         .engine = ENGINE_FASTEST,
                         .threads = omp_get_max_threads(),
                     }};
}

static bool is_long(const Option *option)
{
    return option->name[1] == '-';
}

static void list_long_options(struct option *list, Command command)
{
    for (int row = 0; row < ROWS; row++) {
        if (is_long(&table[row]) && table[row].commands >> command & 1) {
            *list++ = (struct option){table[row].name + 2,
                                      table[row].value ? required_argument : no_argument, NULL,
                                      CODE_FIRST_ROW + row};
        }
    }
}

static const Option *find_option(int code, Command command)
{
    for (int row = 0; row < ROWS; row++) {
        const Option *option = &table[row];
        const bool matches =
            is_long(option) ? code == CODE_FIRST_ROW + row : code == option->name[1];
        if (matches && option->commands >> command & 1) {
            return option;
        }
    }
    return NULL;
}

/* The shell turns `--case *.csv` into one value and many operands. */
static void add_operand(Options *options, const char *text)
{
    const char *ending = strrchr(text, '.');
    const bool is_case = options->campaign.cases.count && ending && strcasecmp(ending, ".csv") == 0;
    Texts *list = is_case ? &options->campaign.cases : &options->operands;
    ARRAY_PUSH(list, text);
}

static bool refuse(int code, Command command, char **argv, const char *hint, Error *err)
{
    const bool is_mistake = code == ':' || code == '?';
    const Option *option = find_option(is_mistake ? optopt : code, command);
    if (option) {
        return error_set(err, ERR_INPUT, hint, "%s %s", option->name,
                         option->value ? "needs a value" : "takes no value");
    }
    if (is_mistake && !optopt) {
        return error_set(err, ERR_INPUT, hint, "%s has no option '%s'", argv[0], argv[optind - 1]);
    }
    return error_set(err, ERR_INPUT, hint, "%s has no option '-%c'", argv[0],
                     is_mistake ? optopt : code);
}

static bool take_option(Options *options, const Option *option, bool *given, Error *err)
{
    if (*given && option->value && option->read != value_texts) {
        return error_set(err, ERR_INPUT, "give it once", "%s is given twice", option->name);
    }
    *given = true;
    return option->read(optarg, (char *)options + option->field, err) ||
           error_prefix(err, "%s", option->name);
}

/* An unset shell variable leaves an empty value, or none, and then the next option is taken. */
static bool lacks_value(const Option *option)
{
    return option->value &&
           (!optarg[0] || strncmp(optarg, "--", 2) == 0 || strcmp(optarg, "-o") == 0);
}

bool options_parse(Options *options, Command command, int argc, char **argv, Error *err)
{
    *options = defaults();
    struct option long_options[ROWS + 1] = {0};
    list_long_options(long_options, command);
    bool given[ROWS] = {0};
    char hint[80];
    snprintf(hint, sizeof hint, "see flipmeter %s --help", argv[0]);
    for (int code; (code = getopt_long(argc, argv, "-:ho:j:", long_options, NULL)) != -1;) {
        const Option *option = find_option(code, command);
        if (code == CODE_OPERAND) {
            add_operand(options, optarg);
        } else if (code == 'h') {
            options->help = true;
        } else if (!option || lacks_value(option)) {
            return refuse(code, command, argv, hint, err);
        } else if (!take_option(options, option, &given[option - table], err)) {
            return false;
        }
    }
    for (int i = optind; i < argc; i++) {
        add_operand(options, argv[i]);
    }
    return true;
}

void options_free(Options *options)
{
    ARRAY_FREE(&options->operands);
    ARRAY_FREE(&options->campaign.cases);
    ARRAY_FREE(&options->campaign.outputs);
    ARRAY_FREE(&options->campaign.detect);
    ARRAY_FREE(&options->campaign.idle);
}

void options_print(Command command, FILE *out)
{
    for (const Option *option = table; option < table + ROWS; option++) {
        if (option->commands >> command & 1) {
            fprintf(out, "  %s %-*s %s\n", option->name, 22 - (int)strlen(option->name),
                    option->value ? option->value : "", option->help);
        }
    }
}
