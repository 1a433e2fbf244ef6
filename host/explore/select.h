/* host/explore/select.h: picks the few runs that reach the most blocks, and cuts them to length. */
#pragma once
#include "host/explore/search.h"

typedef struct {
    Case rows;
    uint64_t steps; /* from main on */
    size_t new_blocks, interrupts;
} Selected;

typedef ARRAY(Selected) Selection;

/* Best first; empty if no run is usable. Drops from the search's map the additions that no selected
 * case needs. */
Selection select_cases(Search *search, const ExploreSettings *settings);
void selection_free(Selection *selection);
