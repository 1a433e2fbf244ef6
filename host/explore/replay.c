#include "host/explore/replay.h"

typedef struct {
    Firmware firmware;
    Case rows;
    Reference reference;
} Recording;

static bool record(Recording *made, const Search *search, const Flavor *flavor, Clip clip,
                   Error *err)
{
    *made = (Recording){.firmware = flavor->firmware, .rows = tape_case(clip)};
    made->firmware.map = &search->known.map;
    made->firmware.image = &search->images.items[flavor - search->settings->plan->flavors.items];
    case_move(&made->rows, search->known.firmware.image, made->firmware.image);
    return (reference_record(&made->reference, &made->firmware, &made->rows, LIMITS_DEFAULT, err) &&
            (made->reference.rows_used == clip.count ||
             error_set(err, ERR_OTHER, "", "it ends before its case does"))) ||
           error_prefix(err, "%s", flavor->name);
}

static void free_recording(Recording *made)
{
    reference_free(&made->reference);
    ARRAY_FREE(&made->rows);
}

bool replay_on_all(const Search *search, Clip clip, Replay *first, Error *err)
{
    const Plan *plan = search->settings->plan;
    Recording base, other;
    bool replays = record(&base, search, plan->flavors.items, clip, err);
    for (size_t i = 1; replays && i < plan->flavors.count; i++) {
        const Flavor *flavor = &plan->flavors.items[i];
        replays = record(&other, search, flavor, clip, err) &&
                  reference_match_accesses(&base.reference, &other.reference, flavor->name, err);
        free_recording(&other);
    }
    if (replays && first) {
        first->steps = base.reference.steps - base.reference.start_step;
        for (uint32_t step = 0; first->listing && step < base.reference.steps; step++) {
            listing_reach(first->listing, base.reference.path.items[step]);
        }
    }
    free_recording(&base);
    return replays;
}
