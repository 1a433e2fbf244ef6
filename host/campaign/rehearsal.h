/* host/campaign/rehearsal.h: runs every flavor on every case unflipped, so that a bad one is found
 * at once and not hours into a campaign. */
#pragma once
#include "host/campaign/plan.h"

/* Prints warnings, and counts the flips that the campaign will run. */
bool rehearsal_run(const Plan *plan, const CampaignSettings *settings, uint64_t *flips, Error *err);
