#include "host/explore/explore.h"
#include "host/campaign/plan.h"
#include "host/cli/options.h"

typedef struct {
    double seconds;
    uint64_t runs;
} Own;

/* clang-format off */
static const Option table[] = {
    OPTION_FOLDER,
    OPTION_CONFIG,
    OPTION_CPU,
    OPTION_IDLE,
    {"--time", "SECONDS", value_seconds, OWN_FIELD(Own, seconds),
     "how long to search (default: 30)"},
    {"--runs", "N", value_count, OWN_FIELD(Own, runs),
     "search for N runs instead, which always gives the same cases"},
    OPTION_SEED,
    {0},
};
/* clang-format on */

static const double default_explore_seconds = 30;

static bool explore_firmware(const Firmware *firmware, const Options *options, Error *err)
{
    const Own *own = options->own;
    Words idle_functions = {0};
    ARRAY_EACH (mark, &firmware->marks) {
        if (mark->mark == MARK_IDLE_FUNCTION) {
            ARRAY_PUSH(&idle_functions, (uint32_t)mark->address);
        }
    }
    const ExploreSettings settings = {
        .image = firmware->image,
        .map = firmware->map,
        .cpu = firmware->cpu,
        .idle_functions = idle_functions.items,
        .idle_count = idle_functions.count,
        .folder = options->campaign.folder,
        .seconds = own->seconds > 0 ? own->seconds : default_explore_seconds,
        .runs = own->runs,
        .seed = options->campaign.seed,
    };
    const bool explored = explore_run(&settings, err);
    ARRAY_FREE(&idle_functions);
    return explored;
}

static bool run(const Options *options, Error *err)
{
    const Own *own = options->own;
    if (own->runs && own->seconds > 0) {
        return error_set(err, ERR_INPUT, "give one of them",
                         "--time and --runs exclude each other");
    }
    CampaignSettings settings = options->campaign;
    settings.firmware = options->operands;
    Plan plan;
    const bool explored = plan_load(&plan, &settings, err) &&
                          explore_firmware(&plan.flavors.items[0].firmware, options, err);
    plan_free(&plan);
    return explored;
}

const Command command_explore = {
    .name = "explore",
    .usage = "FIRMWARE -o DIR [options]",
    .summary = "Record test cases for firmware that comes with none.",
    .notes = FIRMWARE_NOTES,
    .fewest_operands = 1,
    .most_operands = 1,
    .operand = "a firmware image",
    .needs_folder = true,
    .options = table,
    .own_size = sizeof(Own),
    .run = run,
};
