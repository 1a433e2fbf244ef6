#include "host/campaign/workers.h"

#include <omp.h>
#include <stdatomic.h>

typedef struct {
    Engine *engine;
    ARRAY(Site) sites;
    ARRAY(Outcome) outcomes;
    ARRAY(bool) ended;
    ARRAY(uint8_t) outputs;
} Worker;

static void list_sites(Worker *worker, const Job *job, const Chunk *chunk)
{
    worker->sites.count = 0;
    ARRAY_EACH (index, &chunk->uses) {
        const Use *use = &job->sites->uses.items[*index];
        for (uint32_t bits = chunk_bits(chunk, use); bits; bits &= bits - 1) {
            const Flip flip = use_flip(use, (uint32_t)__builtin_ctz(bits), job->transient);
            ARRAY_PUSH(&worker->sites, (Site){use->step, flip});
        }
    }
}

static bool run_yielding(Worker *worker, Batch *batch, Error *err)
{
    const size_t count = batch->chunk->site_count;
    ARRAY_RESERVE(&worker->ended, count);
    ARRAY_RESERVE(&worker->outputs, count * batch->job->reference->outputs.count);
    batch->yield = (Yield){worker->ended.items, worker->outputs.items};
    return engine_run_yielding(worker->engine, worker->sites.items, count, worker->outcomes.items,
                               &batch->yield, err);
}

static bool run_chunk(Worker *worker, Batch *batch, Error *err)
{
    const size_t count = batch->chunk->site_count;
    const double began = omp_get_wtime();
    ARRAY_RESERVE(&worker->sites, count);
    ARRAY_RESERVE(&worker->outcomes, count);
    list_sites(worker, batch->job, batch->chunk);
    const bool ran = batch->job->wants_yield ? run_yielding(worker, batch, err)
                                             : engine_run(worker->engine, worker->sites.items,
                                                          count, worker->outcomes.items, err);
    batch->sites = worker->sites.items;
    batch->outcomes = worker->outcomes.items;
    batch->work = engine_take_work(worker->engine);
    batch->seconds = omp_get_wtime() - began;
    return ran;
}

static bool splits_by_step(const Job *job)
{
    return job->transient || job->reference->firmware->board;
}

Chunks workers_split(const Job *job)
{
    enum { MOST_ON_UNICORN = 1 << 10, MOST_ON_OTHER_TARGETS = 1 << 16, MOST = 1 << 18 };
    if (job->engine == ENGINE_UNICORN && !job->reference->firmware->board) {
        return chunks_split(job->sites, true, MOST_ON_UNICORN);
    }
    return chunks_split(job->sites, splits_by_step(job),
                        job->reference->firmware->board ? MOST_ON_OTHER_TARGETS : MOST);
}

bool workers_run_chunks(const Job *job, const Chunks *chunks, const Words *numbers,
                        BatchHandler *handler, void *context, Error *err)
{
    if (numbers->count == 0) {
        return true;
    }
    atomic_bool failed = false;
    Engine *first = engine_new(job->reference, job->engine);
#pragma omp parallel num_threads(job->threads)
    {
        Worker worker = {.engine = engine_clone(first)};
#pragma omp for schedule(dynamic) nowait
        for (size_t i = 0; i < numbers->count; i++) {
            const uint32_t number = numbers->items[i];
            Batch batch = {.job = job, .chunk = &chunks->items[number], .number = number};
            Error failure;
            if (failed ||
                (run_chunk(&worker, &batch, &failure) && handler(context, &batch, &failure))) {
                continue;
            }
            if (!atomic_exchange(&failed, true)) {
                *err = failure;
            }
        }
        engine_free(worker.engine);
        ARRAY_FREE(&worker.sites);
        ARRAY_FREE(&worker.outcomes);
        ARRAY_FREE(&worker.ended);
        ARRAY_FREE(&worker.outputs);
    }
    engine_free(first);
    return !failed;
}

bool workers_run(const Job *job, BatchHandler *handler, void *context, Error *err)
{
    Chunks chunks = chunks_split(job->sites, splits_by_step(job), UINT64_MAX);
    Words numbers = {0};
    for (uint32_t i = 0; i < chunks.count; i++) {
        ARRAY_PUSH(&numbers, i);
    }
    const bool ran = workers_run_chunks(job, &chunks, &numbers, handler, context, err);
    ARRAY_FREE(&numbers);
    chunks_free(&chunks);
    return ran;
}
