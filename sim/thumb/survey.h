/* sim/thumb/survey.h: the sites of a Cortex-M reference run. Thread safe. */
#pragma once
#include "sim/sites.h"

void thumb_survey(Sites *sites, const Reference *reference, const SiteScope *scope);
