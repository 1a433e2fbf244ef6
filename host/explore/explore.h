/* host/explore/explore.h: records cases for firmware that comes with none. */
#pragma once
#include "sim/input/map.h"

typedef struct {
    const Image *image;
    const MemoryMap *map;
    CpuModel cpu;
    const uint32_t *idle_functions;
    size_t idle_count;
    const char *folder;
    double seconds;
    uint64_t runs; /* 0: go by seconds */
    uint64_t seed;
} ExploreSettings;

/* Writes the cases, best first, and config.yml into the folder. Progress goes to stderr and a table
 * to stdout. With `runs`, the same settings give the same files. */
bool explore_run(const ExploreSettings *settings, Error *err);
