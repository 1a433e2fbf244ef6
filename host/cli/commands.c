#include "host/cli/commands.h"

#include <unistd.h>

#include "host/campaign/campaign.h"
#include "host/campaign/plan.h"
#include "host/explore/explore.h"
#include "host/store/store.h"

#define DEMO_FLAVOR(name) FLIPMETER_BUILD_DIR "/examples/obc/" name ".elf"

static const double default_explore_seconds = 30;

static bool point_to_results(const char *folder)
{
    fflush(stdout);
    fprintf(stderr, "\nreport.pdf and summary.csv are in %s\n", folder);
    return true;
}

bool command_run(const Options *options, Error *err)
{
    CampaignSettings settings = options->campaign;
    settings.firmware = options->operands;
    return campaign_run(&settings, err) && point_to_results(settings.folder);
}

bool command_demo(const Options *options, Error *err)
{
    const char *flavors[] = {DEMO_FLAVOR("plain"), DEMO_FLAVOR("canary-strong"),
                             DEMO_FLAVOR("canary-all"), DEMO_FLAVOR("cfi-icall"),
                             DEMO_FLAVOR("san-func")};
    const char *case_path = FLIPMETER_SOURCE_DIR "/examples/obc/cases/short.csv";
    for (size_t i = 0; i < COUNT_OF(flavors); i++) {
        if (access(flavors[i], R_OK) != 0) {
            return error_set(err, ERR_INPUT,
                             "scripts/demo installs clang-19 and lld-19, and builds it",
                             "the example '%s' is not built", flavors[i]);
        }
    }
    Options demo = *options;
    demo.operands = (Texts){.items = flavors, .count = COUNT_OF(flavors)};
    demo.campaign.cases = (Texts){.items = &case_path, .count = 1};
    if (!demo.campaign.folder) {
        demo.campaign.folder = "flipmeter-demo";
    }
    return command_run(&demo, err);
}

static bool explore_firmware(const Firmware *firmware, const Options *options, Error *err)
{
    Words idle_functions = {0};
    ARRAY_EACH (mark, &firmware->marks) {
        if (mark->mark == MARK_IDLE_FUNCTION) {
            ARRAY_PUSH(&idle_functions, mark->address);
        }
    }
    const ExploreSettings settings = {
        .image = firmware->image,
        .map = firmware->map,
        .cpu = firmware->cpu,
        .idle_functions = idle_functions.items,
        .idle_count = idle_functions.count,
        .folder = options->campaign.folder,
        .seconds = options->seconds > 0 ? options->seconds : default_explore_seconds,
        .runs = options->runs,
        .seed = options->campaign.seed,
    };
    const bool explored = explore_run(&settings, err);
    ARRAY_FREE(&idle_functions);
    return explored;
}

bool command_explore(const Options *options, Error *err)
{
    if (options->runs && options->seconds > 0) {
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

bool command_report(const Options *options, Error *err)
{
    const char *folder = options->operands.items[0];
    Store *store = store_open(folder, err);
    const bool reported = store && store_report(store, folder, err);
    store_close(store);
    return reported && point_to_results(folder);
}
