/* host/explore/status.h: follows a search's coverage, and shows it on stderr. */
#pragma once
#include "host/explore/search.h"

typedef struct {
    Search *search;
    Runner *runner; /* whose memory the listing reads */
    Listing *listing;
    size_t features, maps; /* that it has seen */
    BlockCount count;
    uint32_t last_find;
    double found_at, shown_at;
    uint64_t first_runs;
    double first_seconds;
    bool is_on_terminal;
} Status;

Status status_begin(Search *search);
/* After each round. Adds to the search's milestones. */
void status_update(Status *status);
void status_end(Status *status);
