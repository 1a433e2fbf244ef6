/* host/store/store.h: a campaign's inputs and counts, in DIR/campaign.sqlite.
 * One thread at a time may use a Store. */
#pragma once
#include <stddef.h>

#include "base/error.h"
#include "base/outcome.h"
#include "report/results.h"

typedef struct Store Store;

typedef struct {
    const char *command; /* as typed */
    const char *engine;  /* "auto" or "unicorn" */
    const char *cpu;     /* such as "cortex-m4" */
    uint32_t models;     /* bit n: Model n */
    bool transient;
    uint64_t sample; /* sites drawn for each flavor and case, or 0 for all */
    uint64_t seed;
    uint64_t hang_steps, hang_reads;
    uint64_t chip_bits;
} StoreSettings;

/* One flavor's reference run on one case. */
typedef struct {
    const char *flavor, *case_name;
    uint64_t image_bytes; /* loaded at reset */
    uint64_t steps;       /* from the start of the sites */
    uint64_t reads, writes;
    uint64_t sites[MODEL_COUNT]; /* all that exist, sampled or not */
    uint64_t output_exposure;    /* exact, sampled or not; counts toward MODEL_LOAD */
} StoreTrace;

/* A site, within its model and instruction. */
typedef struct {
    uint32_t visit;
    uint32_t bit;
    uint64_t address; /* unused if the row has a register's name */
} StoreSite;

/* The flips of one chunk that share an instruction, a flipped variable and an outcome. */
typedef struct {
    uint64_t pc;
    /* For a byte in a stack frame, the instruction that made room for it. Else the start of the
     * symbol that holds the flipped byte, else of its word. 0 for a register. */
    uint64_t variable;
    uint8_t model;
    Outcome outcome;
    uint64_t flips;
    uint64_t exposure;       /* in bit-steps, failing or not; 0 unless lasting and in memory */
    double exposure_squares; /* the sum of each flip's exposure, squared */
    bool in_frame;
    const char *register_name; /* what a site's name has in the place of an address; or NULL */
    StoreSite example;         /* one of these flips, whichever thread runs the chunk */
} StoreTally;

/* Failing memory flips in one execution of a basic block. Several chunks may name the same
 * execution. */
typedef struct {
    uint32_t execution;
    uint32_t failing[MEMORY_MODELS];
} StoreBlock;

/* Starts a new campaign. An earlier one in the folder stays whole until store_finish. */
Store *store_create(const char *folder, const StoreSettings *settings, Error *err);
/* Opens a finished campaign for reading. */
Store *store_open(const char *folder, Error *err);
/* Accepts NULL. Removes a new campaign that has not reached store_finish. */
void store_close(Store *store);

/* Keeps the file's bytes and hash. role is "firmware", "case" or "config". */
bool store_add_input(Store *store, const char *role, const char *name, const char *path,
                     Error *err);

/* Flavors and cases keep the order in which they first appear; the first flavor is the baseline. */
bool store_begin_trace(Store *store, const StoreTrace *trace, int64_t *trace_id, Error *err);
/* One transaction. */
bool store_add_chunk(Store *store, int64_t trace_id, uint32_t chunk, const StoreTally *tallies,
                     size_t tally_count, const StoreBlock *blocks, size_t block_count, Error *err);
/* This many of the trace's flips were run again on Unicorn, and all agreed. */
bool store_set_verified(Store *store, int64_t trace_id, uint64_t flips, Error *err);
/* Fails unless each model has a flip for every site (fewer only in a sample), and the blocks hold
 * exactly the failing flips. */
bool store_finish_trace(Store *store, int64_t trace_id, Error *err);
/* Replaces any earlier campaign in the folder, and leaves the store open for reading. */
bool store_finish(Store *store, Error *err);

/* The caller frees the results with results_free, even on failure. */
bool store_load(Store *store, Results *results, Error *err);

/* Writes summary.csv, report.pdf and the charts' CSV files into the folder, and prints the closing
 * table to stdout. */
bool store_report(Store *store, const char *folder, Error *err);
