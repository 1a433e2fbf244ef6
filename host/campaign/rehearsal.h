/* host/campaign/rehearsal.h: runs every flavor on every case unflipped, so that a bad one is found
 * at once and not hours into a campaign. */
#pragma once
#include "host/campaign/plan.h"

/* Of one flavor, over all cases. */
typedef struct {
    uint64_t sites[MODEL_COUNT];
    uint64_t flips;
} FlavorCount;

/* Prints warnings, and adds to `counts`, which has an item for each flavor. */
bool rehearsal_run(const Plan *plan, const CampaignSettings *settings, FlavorCount *counts,
                   Error *err);
