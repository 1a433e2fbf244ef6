/* host/campaign/workers.h: runs one trace's sites on threads, chunk by chunk. */
#pragma once
#include "host/campaign/chunks.h"
#include "sim/engine.h"

typedef struct {
    const Reference *reference;
    const Sites *sites;
    bool transient;
    EngineKind engine;
    int threads;
    bool wants_yield; /* see engine_run_yielding */
} Job;

/* A finished chunk. Its sites go use by use, and from the lowest of chunk_bits to the highest. */
typedef struct {
    const Job *job;
    const Chunk *chunk;
    uint32_t number;
    const Site *sites;
    const Outcome *outcomes;
    Yield yield; /* if the job wants it */
    EngineWork work;
    double seconds;
} Batch;

/* Called on the thread that ran the chunk, so several calls may be under way at once. The batch
 * lasts until it returns. A failure ends the job. */
typedef bool BatchHandler(void *context, const Batch *batch, Error *err);

bool workers_run(const Job *job, BatchHandler *handler, void *context, Error *err);

/* Into chunks that are short enough to lose, when a campaign is interrupted. */
Chunks workers_split(const Job *job);
/* Runs only the chunks with these numbers, and begins them in this order. */
bool workers_run_chunks(const Job *job, const Chunks *chunks, const Words *numbers,
                        BatchHandler *handler, void *context, Error *err);
