/* host/campaign/recall.h: sets a finished campaign up again from its store, with the original
 * files gone. */
#pragma once
#include "host/campaign/plan.h"
#include "host/store/store.h"

/* Must not be moved, and must not outlive its store. */
typedef struct {
    CampaignSettings settings;
    Plan plan;
} Recalled;

/* Loads all flavors and that one case, or no case for NULL. The caller frees it either way. */
bool recall_load(Recalled *recalled, Store *store, const char *case_name, Error *err);
void recall_free(Recalled *recalled); /* accepts a zeroed one */

/* Lists the options that recall_load needs, and that have no field in StoreSettings. */
void recall_list_options(StoreSettings *stored, const CampaignSettings *settings,
                         const char *max_steps);

/* As record_report, with the plan that the store gives. */
bool recall_report(Store *store, const CampaignSettings *settings, Error *err);
