#include "host/campaign/record.h"

#include "host/campaign/firmware.h"

/* RADSIM's chip: 5 MiB. */
#define CHIP_BITS (UINT64_C(5) * 8 << 20)

static bool add_inputs(Store *store, const char *role, const SourceList *list, Error *err)
{
    ARRAY_EACH (source, list) {
        if (source->path && !store_add_input(store, role, source->name, source->path, err)) {
            return false;
        }
    }
    return true;
}

bool record_campaign(Store **created, const Plan *plan, const CampaignSettings *settings,
                     Error *err)
{
    const StoreSettings row = {
        .command = settings->command,
        .engine = settings->engine == ENGINE_UNICORN ? "unicorn" : "auto",
        .cpu = plan->board.target ? plan->board.target->name : firmware_cpu_name(plan->cpu),
        .models = settings->models,
        .transient = settings->transient,
        .sample = settings->sample,
        .seed = settings->seed,
        .hang_steps = settings->limits.hang_steps,
        .hang_reads = settings->limits.hang_reads,
        .chip_bits = CHIP_BITS,
    };
    const Sources *sources = &plan->sources;
    Store *store = *created = store_create(settings->folder, &row, err);
    return store && add_inputs(store, "firmware", &sources->flavors, err) &&
           add_inputs(store, "case", &sources->cases, err) &&
           (!sources->config ||
            store_add_input(store, "config", sources->config, sources->config, err));
}

bool record_trace(Store *store, const Job *job, const char *flavor, const char *case_name,
                  int64_t *id, Error *err)
{
    const Reference *reference = job->reference;
    StoreTrace row = {
        .flavor = flavor,
        .case_name = case_name,
        .steps = reference->steps - reference->start_step,
        .reads = reference->reads.count,
        .writes = reference->writes.count,
        .output_exposure = job->transient ? 0 : job->sites->output_exposure,
    };
    memcpy(row.sites, job->sites->existing, sizeof row.sites);
    ARRAY_EACH (segment, &reference->firmware->image->segments) {
        row.image_bytes += segment->size;
    }
    return store_begin_trace(store, &row, id, err);
}

bool record_report(Store *store, const CampaignSettings *settings, Error *err)
{
    return store_report(store, settings->folder, err);
}
