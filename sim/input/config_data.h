/* sim/input/config_data.h: what a loaded config holds. Internal to sim/input. */
#pragma once
#include "sim/input/config.h"

typedef struct {
    uint64_t value; /* 0 unless given */
    bool given;
} Setting;

typedef struct {
    char *name;
    char *where; /* "file:line", for messages */
    char *permissions;
    char *file; /* a path or pattern from the working folder, or NULL */
    Setting base, size, file_offset, file_size, load_offset, ivt_offset;
    bool is_entry, overlay;
    RegionKind kind;
    bool executable;
} ConfigRegion;

typedef struct {
    char *name;
    uint64_t address; /* as written, perhaps with the Thumb bit */
} ConfigSymbol;

struct Config {
    char *path;
    unsigned file_count; /* with those it includes */
    ARRAY(ConfigRegion) regions;
    ARRAY(ConfigSymbol) symbols;
    char *entry_point, *initial_sp; /* numbers or symbols, or NULL */
};

static inline uint64_t config_load_address(const ConfigRegion *region)
{
    return region->base.value + region->load_offset.value;
}

/* Once all files are read: checks the regions, sets their kinds, and drops the core's own. */
bool config_settle_regions(Config *config, Error *err);
void config_free_region(ConfigRegion *region);
