/* bench/workload.h: the firmware and cases that the benchmark runs. */
#pragma once
#include "host/campaign/plan.h"

typedef struct {
    const char *name;
    const char *firmware; /* a pattern */
    const char *rows;     /* NULL if it needs no case */
    bool is_cipher;       /* fetch --transient, from main to `done`, with `output` */
} Workload;

extern const Workload workloads[];
extern const size_t workload_count;

/* Must not be moved. */
typedef struct {
    CampaignSettings settings;
    Plan plan;
} Loaded;

/* The caller frees `loaded` either way. */
bool workload_load(Loaded *loaded, const Workload *workload, Error *err);
void workload_free(Loaded *loaded);
