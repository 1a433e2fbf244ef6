#include "host/explore/explore.h"

#include <stdio.h>

#include "host/campaign/firmware.h"
#include "host/explore/folder.h"
#include "host/explore/search.h"
#include "report/units.h"
#include "sim/reference.h"

/* Runs the case as a campaign will, and takes its length from there. */
static bool check_case(Selected *selected, const MemoryMap *map, const Firmware *firmware,
                       Error *err)
{
    Firmware mapped = *firmware;
    mapped.map = map;
    Reference reference;
    const bool replays =
        reference_record(&reference, &mapped, &selected->rows, LIMITS_DEFAULT, err);
    selected->steps = reference.steps - reference.start_step;
    reference_free(&reference);
    return replays || error_prefix(err, "a case that explore found does not replay");
}

static bool check_cases(Selection *selection, const MemoryMap *map, const Firmware *firmware,
                        Error *err)
{
    bool all = true;
    ARRAY_EACH (selected, selection) {
        all = all && check_case(selected, map, firmware, err);
    }
    return all;
}

/* A page too many would turn some flips' crashes into other verdicts. */
static void drop_unused_additions(Search *search, Selection *selection, const Firmware *firmware)
{
    Additions *additions = &search->additions;
    for (size_t i = additions->count; i-- > 0;) {
        const Addition tried = additions->items[i];
        additions->items[i] = additions->items[--additions->count];
        widen_map(&search->map, firmware->map, additions);
        Error ignored;
        if (!check_cases(selection, &search->map, firmware, &ignored)) {
            ARRAY_PUSH(additions, tried);
        }
    }
    widen_map(&search->map, firmware->map, additions);
}

static const char *ending_remedy(const Search *search, const Ending *ending)
{
    if (search->takes_no_input && (stop_is_end(ending->stop) || ending->stop == STOP_HANG)) {
        return "the firmware asks for no input and needs no case: give it to flipmeter run, with "
               "--end SYMBOL if it never stops, and --output SYMBOL if its result is in memory";
    }
    switch (ending->stop) {
    case STOP_BAD_READ:
    case STOP_BAD_WRITE:
    case STOP_BAD_FETCH:
        return "if the chip has memory or a peripheral there, add it to the memory_map of a "
               "--config; a peripheral's name starts with mmio";
    case STOP_UNDEFINED:
        return "if the firmware is for a larger core, name it with --cpu";
    case STOP_HANG:
        return "if the firmware waits there for an interrupt, name the function that it calls "
               "with --idle; if it waits for DMA, make the buffer an mmio region in a --config";
    default:
        return "search for longer with --time or --runs, or try another --seed";
    }
}

static bool explain_no_case(const Search *search, const Image *image, Error *err)
{
    const Ending *ending = &search->endings.items[0];
    char how[128];
    if (ending->lasted || ending->stop == STOP_HANG) {
        snprintf(how, sizeof how, "went on %s",
                 ending->lasted ? "asking for input" : "without reading or idling");
    } else if (ending->stop == STOP_BAD_READ || ending->stop == STOP_BAD_WRITE) {
        snprintf(how, sizeof how, "ended with %s (address 0x%08x)", stop_describe(ending->stop),
                 ending->fault_address);
    } else {
        snprintf(how, sizeof how, "ended with %s", stop_describe(ending->stop));
    }
    return error_set(
        err, ERR_INPUT, ending_remedy(search, ending),
        "no case found for %s: no run %s and then came to a proper end; %s of %s %s at %s",
        image->path, search->reached_main ? "made an MMIO write" : "reached main",
        units_whole(ending->count).text, units_whole(search->runs).text, how,
        image_place(image, ending->pc).text);
}

static void print_table(const Search *search, const Selection *selection,
                        const ExploreSettings *settings)
{
    printf("%-12s %10s %8s %11s %11s\n", "case", "steps", "reads", "interrupts", "new blocks");
    size_t blocks = 0;
    ARRAY_EACH (selected, selection) {
        char *name = folder_case_name((size_t)(selected - selection->items));
        printf("%-12s %10s %8s %11s %11s\n", name, units_whole(selected->steps).text,
               units_whole(selected->rows.count - selected->interrupts).text,
               units_whole(selected->interrupts).text, units_whole(selected->new_blocks).text);
        blocks += selected->new_blocks;
        free(name);
    }
    printf("Together they run %s of the %s blocks that the search reached.\n",
           units_whole(blocks).text, units_whole(search->corpus.block_count).text);
    ARRAY_EACH (addition, &search->additions) {
        printf("Added to the map: %s at 0x%08x, for the access to 0x%08x at %s.\n",
               addition->region.kind == REGION_MMIO ? "MMIO" : "RAM",
               (uint32_t)addition->region.base, addition->address,
               image_place(settings->image, addition->pc).text);
    }
    if (search->additions.count) {
        printf("The cases need this map: run them with --case %s, which reads its " FOLDER_CONFIG
               ".\n",
               settings->folder);
    }
}

static bool record_cases(const Firmware *firmware, const ExploreSettings *settings, Error *err)
{
    Search search = search_run(firmware, settings);
    Selection selection = select_cases(&search.corpus);
    drop_unused_additions(&search, &selection, firmware);
    widen_flash_for_flavors(&search.map, firmware);
    const bool done = (selection.count || explain_no_case(&search, settings->image, err)) &&
                      check_cases(&selection, &search.map, firmware, err) &&
                      folder_write(settings->folder, &selection, &search.map, settings->image, err);
    if (done) {
        print_table(&search, &selection, settings);
    }
    selection_free(&selection);
    search_free(&search);
    return done;
}

bool explore_run(const ExploreSettings *settings, Error *err)
{
    Firmware firmware = {.image = settings->image, .map = settings->map, .cpu = settings->cpu};
    for (size_t i = 0; i < settings->idle_count; i++) {
        ARRAY_PUSH(&firmware.marks, (AddressMark){settings->idle_functions[i], MARK_IDLE_FUNCTION});
    }
    /* With a campaign's default start and detectors, or a campaign might refuse the cases. */
    const bool done = firmware_set_up(&firmware, &(CampaignSettings){0}, err) &&
                      folder_prepare(settings->folder, err) &&
                      record_cases(&firmware, settings, err);
    firmware_free(&firmware);
    return done;
}
