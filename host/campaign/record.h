/* host/campaign/record.h: what the store is told of a campaign, besides its counts. */
#pragma once
#include "host/campaign/plan.h"
#include "host/campaign/workers.h"
#include "host/store/store.h"

/* The caller closes the store either way. */
bool record_campaign(Store **created, const Plan *plan, const CampaignSettings *settings,
                     Error *err);
bool record_trace(Store *store, const Job *job, const char *flavor, const char *case_name,
                  int64_t *id, Error *err);
/* Once the store is finished: writes its report into settings->folder, and prints the closing
 * tables. The plan needs no cases. */
bool record_report(Store *store, const Plan *plan, const CampaignSettings *settings, Error *err);
