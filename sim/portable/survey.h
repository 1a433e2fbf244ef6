/* sim/portable/survey.h: the sites of a reference run on the six targets other than Cortex-M.
 * Thread safe. */
#pragma once
#include "sim/sites.h"

void portable_survey(Sites *sites, const Reference *reference, const SiteScope *scope);
