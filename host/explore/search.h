/* host/explore/search.h: the loop that varies inputs and keeps the runs that reach more code. */
#pragma once
#include "host/explore/corpus.h"
#include "host/explore/explore.h"
#include "host/explore/widen.h"

/* A way in which runs ended, and how many did. */
typedef struct {
    Stop stop;
    uint32_t pc, fault_address;
    bool lasted;
    uint64_t count;
} Ending;

typedef struct {
    Corpus corpus;
    Additions additions;
    Sightings sightings;
    MemoryMap map;         /* with the additions */
    ARRAY(Ending) endings; /* the commonest first */
    uint64_t runs;
    bool reached_main;
    bool takes_no_input;
} Search;

/* Shows its progress on stderr. */
Search search_run(const Firmware *firmware, const ExploreSettings *settings);
void search_free(Search *search);
