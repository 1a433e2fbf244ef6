#include "host/campaign/rehearsal.h"

#include "sim/sites.h"

static void warn_of_early_end(const Reference *reference, const CampaignSettings *settings,
                              const char *label)
{
    const char *end = stop_describe(reference->end);
    const Place last =
        image_place(reference->firmware->image, reference->path.items[reference->steps - 1]);
    const Case *rows = reference->rows;
    if (reference->rows_used < rows->count) {
        error_warn(
            "%s leaves %zu of the case's %zu rows unused, from line %u: it ends with %s at %s",
            label, rows->count - reference->rows_used, rows->count,
            rows->items[reference->rows_used].line, end, last.text);
    }
    if (settings->end && reference->end != STOP_END_SYMBOL) {
        error_warn("%s never reaches --end %s: it ends with %s at %s", label, settings->end, end,
                   last.text);
    } else if (settings->cases.count == 0 && reference->end == STOP_NO_READ_ROW) {
        error_warn("%s ends at its first MMIO read, at %s; give it input with --case, which "
                   "flipmeter explore records",
                   label, last.text);
    }
}

static void warn_of_other_outputs(const Reference *first, const Reference *other, const char *label)
{
    const size_t size = first->outputs.count;
    if (other->outputs.count != size ||
        (size && memcmp(first->outputs.items, other->outputs.items, size) != 0)) {
        error_warn("%s ends with other outputs than the first flavor; that is harmless if they "
                   "are pointers",
                   label);
    }
}

static uint64_t count_flips(const Reference *reference, const CampaignSettings *settings)
{
    Sites sites;
    sites_find(&sites, reference, settings->models);
    const uint64_t count = sites.chosen;
    sites_free(&sites);
    return settings->sample ? MIN_OF(count, settings->sample) : count;
}

/* Only two references are held at a time: hundreds of long ones would not fit in memory. */
static bool rehearse_case(const Plan *plan, size_t case_index, const CampaignSettings *settings,
                          uint64_t *flips, Error *err)
{
    Reference first = {0}, other = {0};
    bool good = true;
    for (size_t i = 0; good && i < plan->flavors.count; i++) {
        const Flavor *flavor = &plan->flavors.items[i];
        Reference *reference = i == 0 ? &first : &other;
        char *label = plan_label(plan, flavor, case_index);
        good = (reference_record(reference, &flavor->firmware, &flavor->cases.items[case_index],
                                 settings->limits, err) ||
                plan_blame(plan, flavor, case_index, err)) &&
               reference_match(&first, reference, label, err);
        if (good) {
            warn_of_early_end(reference, settings, label);
            warn_of_other_outputs(&first, reference, label);
            *flips += count_flips(reference, settings);
        }
        free(label);
        reference_free(&other);
    }
    reference_free(&first);
    return good;
}

bool rehearsal_run(const Plan *plan, const CampaignSettings *settings, uint64_t *flips, Error *err)
{
    *flips = 0;
    for (size_t i = 0; i < plan->sources.cases.count; i++) {
        if (!rehearse_case(plan, i, settings, flips, err)) {
            return false;
        }
    }
    return true;
}
