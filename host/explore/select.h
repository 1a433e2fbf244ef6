/* host/explore/select.h: picks the few runs that reach the most blocks, and cuts them to length. */
#pragma once
#include "host/explore/corpus.h"

typedef struct {
    Case rows;
    uint64_t steps; /* from main on */
    size_t new_blocks, interrupts;
} Selected;

typedef ARRAY(Selected) Selection;

/* Best first, with their steps still to be counted; empty if no run is usable. */
Selection select_cases(const Corpus *corpus);
void selection_free(Selection *selection);
