/* report/results.h: the tables of counts from which every report is made.
 * A zeroed Results is empty. It owns all that it points to; threads may share it once filled. */
#pragma once
#include <stdbool.h>

#include "base/array.h"
#include "base/outcome.h"

/* One model's flips in one trace. */
typedef struct {
    uint64_t sites;
    uint64_t flips[FLAG_CLASSES][VERDICT_COUNT];
    uint64_t failing_exposure;
} ResultCounts;

/* How many block executions have these numbers of failing flips. */
typedef struct {
    uint64_t failing[MEMORY_MODELS];
    uint64_t executions;
} ResultBlocks;

/* One flavor on one case. */
typedef struct {
    uint64_t image_bytes, steps, reads, writes, output_exposure;
    ResultCounts models[MODEL_COUNT];
    ARRAY(ResultBlocks) blocks;
} ResultTrace;

typedef struct {
    char *name;
    ARRAY(ResultTrace *) by_case;
} ResultFlavor;

/* A line of the record of how the results were made. */
typedef struct {
    char *label, *text;
} ResultFact;

typedef struct {
    char *role, *name, *hash;
    uint64_t bytes;
} ResultInput;

typedef struct {
    uint32_t models; /* bit n: Model n was run */
    bool transient;
    uint64_t chip_bits;
    ARRAY(ResultFlavor) flavors; /* the first is the baseline */
    ARRAY(char *) cases;
    char *verification; /* a sentence on the second engine's check; may be NULL */
    ARRAY(ResultFact) facts;
    ARRAY(ResultInput) inputs;
} Results;

/* Finds the trace, or adds an empty one. Flavors and cases keep the order of their first use. */
ResultTrace *results_add_trace(Results *results, const char *flavor, const char *case_name);
/* NULL if that flavor did not run that case. */
const ResultTrace *results_trace(const Results *results, size_t flavor, size_t case_index);
void results_free(Results *results);

enum { ANY_FLAGS = -1, ANY_FAILING = -2, ANY_VERDICT = -1 };
/* The flips run with exactly these flags and this verdict, or with ANY_ of them. */
uint64_t results_count(const ResultCounts *counts, int flags, int verdict);
