/* host/explore/replay.h: runs a tape as a campaign will, on the search's map. */
#pragma once
#include "host/explore/search.h"
#include "sim/reference.h"

typedef struct {
    Listing *listing; /* is told of each step; may be NULL */
    uint64_t steps;   /* from the start */
} Replay;

/* Fails unless every flavor takes all its rows and makes the first one's accesses. `first`, if not
 * NULL, is for the first flavor. */
bool replay_on_all(const Search *search, Clip clip, Replay *first, Error *err);
