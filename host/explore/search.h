/* host/explore/search.h: the rounds of tasks that vary inputs and keep those that reach more code.
 */
#pragma once
#include "host/explore/explore.h"
#include "host/explore/task.h"
#include "sim/thumb/listing.h"

/* The search when it had just reached more. */
typedef struct {
    uint64_t runs;
    double seconds;
    uint64_t blocks;
} Milestone;

typedef ARRAY(Tape) Tapes;

/* Must not be moved. */
typedef struct {
    const ExploreSettings *settings;
    Knowledge known;
    Additions additions;
    ARRAY(Image) images; /* by flavor, with the additions' ROM */
    size_t maps;         /* made so far */
    Sightings sightings;
    Endings endings;
    ARRAY(Milestone) milestones;
    uint64_t runs;
    double seconds;
    bool has_started, has_input;
    /* The usable inputs in the order of their rows: an earlier search's, until this one has run. */
    Tapes tapes;
} Search;

void search_init(Search *search, const ExploreSettings *settings);
/* After a change of the additions. */
void search_remap(Search *search);
/* Drops the corpus and the hangs, which hold only for the map that they were found on. */
void search_forget_runs(Search *search);
/* Shows its progress on stderr, and saves itself now and then. */
bool search_run(Search *search, Error *err);
void search_free(Search *search);
