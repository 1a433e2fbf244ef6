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

/* Adds a page if the run stopped at an unmapped address that does not look like a wild pointer. */
bool widen_after(Additions *additions, const MemoryMap *map, const Image *image, const Run *run,
                 bool plain);

/* Fills the map with the base and the additions. */
void widen_map(MemoryMap *map, const MemoryMap *base, const Additions *additions);
