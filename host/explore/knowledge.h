/* host/explore/knowledge.h: what the search knows. It changes only between rounds, so the threads
 * of a round share it, and what they find does not depend on which comes first. */
#pragma once
#include "host/explore/corpus.h"
#include "host/explore/feed.h"

typedef ARRAY(Capture) Captures;

typedef struct {
    Firmware firmware; /* with the map below */
    MemoryMap map;
    const Hints *hints;
    const Captures *captures;

    Corpus corpus;
    Models models;
    Numbering hangs; /* pairs of the latest input's PC and a PC that never asked again */
    Numbering goals; /* that the solver was given */
    ARRAY(uint32_t) goal_tries;
} Knowledge;
