/* host/explore/widen.h: adds to a map the pages that a chip has and its image does not tell of:
 * IDs, calibration words, EEPROM, a second RAM. */
#pragma once
#include "host/explore/runner.h"

/* The page that a run missed, and the access that showed it. */
typedef struct {
    Region region;
    uint32_t pc, address;
} Addition;

typedef ARRAY(Addition) Additions;

/* An instruction that missed the map. */
typedef struct {
    uint32_t pc, address;
    uint32_t weight; /* of the runs in a row in which it missed at this very address */
} Sighting;

typedef ARRAY(Sighting) Sightings;

/* Where a run's input came from: registers that read as written, chance, or an earlier run. */
typedef enum { ORIGIN_PLAIN, ORIGIN_FRESH, ORIGIN_VARIED } Origin;

/* Adds a page if the run stopped at an unmapped address that does not look like a wild pointer. */
bool widen_after(Additions *additions, Sightings *sightings, const MemoryMap *map,
                 const Firmware *firmware, const Run *run, Origin origin);

/* Fills the map with the base and the additions. */
void widen_map(MemoryMap *map, const MemoryMap *base, const Additions *additions);

/* A map made from one image has no room for its larger builds, which the cases are to drive too.
 * Leaves a map that the user gave as it is. */
void widen_flash_for_flavors(MemoryMap *map, const Firmware *firmware);
