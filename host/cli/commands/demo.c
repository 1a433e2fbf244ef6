#include <unistd.h>

#include "host/campaign/campaign.h"
#include "host/cli/closing.h"
#include "host/cli/options.h"

#define DEMO_FLAVOR(name) FLIPMETER_BUILD_DIR "/examples/obc/" name ".elf"

static const Option table[] = {OPTION_FOLDER, OPTION_THREADS, {0}};

static bool run(const Options *options, Error *err)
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
    CampaignSettings settings = options->campaign;
    settings.firmware = (Texts){.items = flavors, .count = COUNT_OF(flavors)};
    settings.cases = (Texts){.items = &case_path, .count = 1};
    settings.folder = settings.folder ? settings.folder : "flipmeter-demo";
    return campaign_run(&settings, err) && closing_point_to_results(settings.folder);
}

const Command command_demo = {
    .name = "demo",
    .usage = "[-o DIR]",
    .summary = "Compare five builds of the example satellite computer, into flipmeter-demo/.",
    .options = table,
    .run = run,
};
