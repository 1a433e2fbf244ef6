#include "host/cli/closing.h"
#include "host/cli/options.h"
#include "host/store/store.h"

static const Option table[] = {{0}};

static bool run(const Options *options, Error *err)
{
    const char *folder = options->operands.items[0];
    Store *store = store_open(folder, err);
    const bool reported = store && store_report(store, folder, err);
    store_close(store);
    return reported && closing_point_to_results(folder);
}

const Command command_report = {
    .name = "report",
    .usage = "DIR",
    .summary = "Write a finished campaign's tables and report.pdf again.",
    .fewest_operands = 1,
    .most_operands = 1,
    .operand = "the folder of a campaign",
    .options = table,
    .run = run,
};
