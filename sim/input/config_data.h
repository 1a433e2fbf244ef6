/* sim/input/config_data.h: what a loaded config holds. Internal to sim/input. */
#pragma once
#include "sim/input/config.h"
#include "sim/input/tree.h"

typedef struct {
    uint64_t value; /* 0 unless given */
    bool given;
} Setting;

typedef struct {
    char *name;
    char *where; /* "file:line", for messages */
    char *file;  /* a path or pattern from the working folder, or NULL */
    Setting base, size, file_offset, file_size, load_offset, ivt_offset;
    bool is_entry, overlay;
    RegionKind kind;
    bool executable;
    uint64_t source; /* what an alias or the bit band shows */
} ConfigRegion;

typedef struct {
    char *name;
    uint64_t address; /* as written, perhaps with the Thumb bit */
} ConfigSymbol;

struct Config {
    const char *path;
    Paths files; /* as config_file gives them */
    ARRAY(ConfigRegion) regions;
    ARRAY(ConfigSymbol) symbols;
    char *entry_point, *initial_sp; /* numbers or symbols, or NULL */
    Hooks hooks;
    Hints hints;
};

static inline uint64_t config_load_address(const ConfigRegion *region)
{
    return region->base.value + region->load_offset.value;
}

/* The parts of config_load, in their order. */
bool config_read_regions(Config *config, Node *root, Error *err);
bool config_read_hooks(Config *config, Node *root, Error *err);
bool config_read_hints(Config *config, Node *root, Error *err);

void config_free_region(ConfigRegion *region);
/* Whether the config's regions replace the map from the images, and do not just add views to it. */
bool config_has_own_map(const Config *config);
/* The hook that this entry names, at the entry's place. Valid until the next call. */
Hook *config_add_hook(HookList *list, const Node *entry, const char *place);
