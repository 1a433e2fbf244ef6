#include "host/campaign/probe.h"

#include "host/campaign/firmware.h"
#include "host/campaign/workers.h"

/* Transient flips are chunked by step, so a batch's sites are neighbours among the chosen. */
static bool keep_batch(void *context, const Batch *batch, Error *err)
{
    (void)err;
    Probe *probe = context;
    const size_t size = probe->expected.count;
    const uint64_t first = batch->job->sites->uses.items[batch->chunk->uses.items[0]].first;
    for (size_t i = 0; i < batch->chunk->site_count; i++) {
        uint8_t *output = probe->outputs + (first + i) * size;
        memcpy(output, batch->yield.bytes + i * size, size);
        probe->flips.items[first + i] =
            (ProbeFlip){batch->sites[i], batch->outcomes[i], batch->yield.ended[i] ? output : NULL};
    }
    return true;
}

static bool run_flips(Probe *probe, const Reference *reference, const ProbeSettings *settings,
                      Error *err)
{
    for (uint32_t step = 0; step < reference->steps; step++) {
        ARRAY_PUSH(&probe->path, reference_pc(reference, step));
    }
    probe->start_step = reference->start_step;
    ARRAY_EACH (byte, &reference->outputs) {
        ARRAY_PUSH(&probe->expected, *byte);
    }
    Sites sites;
    sites_find(&sites, reference, settings->models);
    sites_sample(&sites, settings->sample ? settings->sample : UINT64_MAX, settings->seed);
    memcpy(probe->sites, sites.existing, sizeof probe->sites);
    ARRAY_RESERVE(&probe->flips, sites.chosen);
    probe->flips.count = sites.chosen;
    probe->outputs = alloc_zeroed(sites.chosen + 1, probe->expected.count);
    const Job job = {.reference = reference,
                     .sites = &sites,
                     .transient = true,
                     .engine = ENGINE_QUICK,
                     .threads = settings->threads,
                     .wants_yield = true};
    const bool ran = workers_run(&job, keep_batch, probe, err);
    sites_free(&sites);
    return ran;
}

bool probe_run(Probe *probe, const ProbeSettings *settings, Error *err)
{
    *probe = (Probe){0};
    Image *image = image_load(settings->path, NULL, err);
    if (!image) {
        return false;
    }
    const char *output = settings->output;
    const CampaignSettings places = {
        .start = settings->start, .end = settings->end, .outputs = {&output, 1, 1}};
    const Case no_rows = {0};
    MemoryMap map = {0};
    Firmware firmware = {
        .image = image, .map = &map, .cpu = image->cpu == CPU_UNKNOWN ? CPU_CORTEX_M4 : image->cpu};
    Reference reference = {0};
    const bool ran = map_build(&map, (const Image *const *)&image, 1, NULL, err) &&
                     firmware_set_up(&firmware, &places, err) &&
                     reference_record(&reference, &firmware, &no_rows, LIMITS_DEFAULT, err) &&
                     run_flips(probe, &reference, settings, err);
    reference_free(&reference);
    firmware_free(&firmware);
    ARRAY_FREE(&map);
    image_free(image);
    return ran;
}

void probe_free(Probe *probe)
{
    ARRAY_FREE(&probe->path);
    ARRAY_FREE(&probe->expected);
    ARRAY_FREE(&probe->flips);
    free(probe->outputs);
}
