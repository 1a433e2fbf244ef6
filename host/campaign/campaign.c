#include "host/campaign/campaign.h"

#include "host/campaign/flips.h"
#include "host/campaign/record.h"
#include "host/campaign/rehearsal.h"
#include "host/campaign/tally.h"
#include "host/campaign/verify.h"
#include "host/cli/progress.h"

typedef struct {
    const CampaignSettings *settings;
    Plan plan;
    Store *store;
    FlipsFile flips;
    Progress progress;
    uint64_t done;
} Campaign;

/* One flavor on one case. */
typedef struct {
    Campaign *campaign;
    const char *flavor, *case_name;
    int64_t id;
    Verifier verifier;
    uint8_t *packed; /* for --flips; else NULL */
} Trace;

static bool take_batch(void *context, const Batch *batch, Error *err)
{
    Trace *trace = context;
    Campaign *campaign = trace->campaign;
    Tally tally = tally_count(batch);
    verify_record(&trace->verifier, batch);
    if (trace->packed) {
        flips_pack(trace->packed, batch);
    }
    bool stored;
#pragma omp critical(campaign_store)
    {
        stored = store_add_chunk(campaign->store, trace->id, batch->number, tally.rows.items,
                                 tally.rows.count, tally.blocks.items, tally.blocks.count, err);
        campaign->done += batch->chunk->site_count;
        progress_show(&campaign->progress, campaign->done, trace->flavor);
    }
    tally_free(&tally);
    return stored;
}

static bool run_job(Trace *trace, const Job *job, Error *err)
{
    Campaign *campaign = trace->campaign;
    const CampaignSettings *settings = campaign->settings;
    verify_draw(&trace->verifier, job, job->engine == ENGINE_UNICORN ? 0 : settings->verify,
                settings->seed);
    trace->packed = settings->flips ? alloc_zeroed(job->sites->chosen + 1, 1) : NULL;
    const bool ran =
        record_trace(campaign->store, job, trace->flavor, trace->case_name, &trace->id, err) &&
        workers_run(job, take_batch, trace, err) && verify_run(&trace->verifier, job, err) &&
        store_set_verified(campaign->store, trace->id, trace->verifier.checks.count, err) &&
        store_finish_trace(campaign->store, trace->id, err) &&
        (!trace->packed ||
         flips_write(&campaign->flips, job, trace->packed, trace->flavor, trace->case_name, err));
    free(trace->packed);
    verify_free(&trace->verifier);
    return ran;
}

static bool run_trace(Campaign *campaign, const Flavor *flavor, size_t case_index, Error *err)
{
    const CampaignSettings *settings = campaign->settings;
    Reference reference;
    bool ran = reference_record(&reference, &flavor->firmware, &flavor->cases.items[case_index],
                                settings->limits, err);
    if (ran) {
        Sites sites;
        sites_find_in(&sites, &reference, &flavor->scope);
        if (settings->sample) {
            /* Like cases would draw alike, and intervals over them take each as independent. */
            sites_sample(&sites, settings->sample, settings->seed + (case_index << 32));
        }
        const Job job = {.reference = &reference,
                         .sites = &sites,
                         .transient = settings->transient,
                         .engine = settings->engine,
                         .threads = settings->threads};
        Trace trace = {.campaign = campaign,
                       .flavor = flavor->name,
                       .case_name = campaign->plan.sources.cases.items[case_index].name};
        ran = run_job(&trace, &job, err);
        sites_free(&sites);
    }
    reference_free(&reference);
    return ran || plan_blame(&campaign->plan, flavor, case_index, err);
}

static bool run_traces(Campaign *campaign, uint64_t flips, Error *err)
{
    campaign->progress = progress_begin(flips);
    ARRAY_EACH (flavor, &campaign->plan.flavors) {
        for (size_t i = 0; i < flavor->cases.count; i++) {
            if (!run_trace(campaign, flavor, i, err)) {
                progress_clear(&campaign->progress);
                return false;
            }
        }
    }
    progress_end(&campaign->progress);
    return true;
}

bool campaign_run(const CampaignSettings *settings, Error *err)
{
    Campaign campaign = {.settings = settings};
    uint64_t flips = 0;
    const bool ran = plan_load(&campaign.plan, settings, err) &&
                     rehearsal_run(&campaign.plan, settings, &flips, err) &&
                     record_campaign(&campaign.store, &campaign.plan, settings, err) &&
                     (!settings->flips || flips_open(&campaign.flips, settings->flips, err)) &&
                     run_traces(&campaign, flips, err) && store_finish(campaign.store, err) &&
                     flips_finish(&campaign.flips, err) &&
                     record_report(campaign.store, &campaign.plan, settings, err);
    flips_close(&campaign.flips);
    store_close(campaign.store);
    plan_free(&campaign.plan);
    return ran;
}
