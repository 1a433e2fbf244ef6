/* host/campaign/campaign.h: a whole campaign, from the user's files to the reports. */
#pragma once
#include "host/campaign/settings.h"

/* Continues the same campaign if the folder holds it. Writes nothing until every reference run has
 * passed. Progress and warnings go to stderr, and the closing table to stdout. */
bool campaign_run(const CampaignSettings *settings, Error *err);
