/* host/campaign/chunks.h: a trace's sites, split so that runs which can share work are together:
 * lasting flips of memory by address, the rest by step. The split does not depend on the threads.
 * Immutable once made; threads may share it. */
#pragma once
#include "sim/sites.h"

/* The sites of some uses, whose flipped byte lies in a range of aligned words. */
typedef struct {
    uint64_t low, high; /* the range, without `high` */
    uint64_t site_count;
    Words uses; /* indices into Sites.uses, in step order; a use may straddle two chunks */
} Chunk;

typedef ARRAY(Chunk) Chunks;

/* Those that are likely to take longest come first. Only 32-bit addresses can be split by address.
 * A chunk has up to about `most` sites, but one word's lasting flips are never parted. */
Chunks chunks_split(const Sites *sites, bool all_by_step, uint64_t most);
/* Tells one split from another. */
uint64_t chunks_hash(const Chunks *chunks, const Sites *sites);
void chunks_free(Chunks *chunks);

/* Those of the use's chosen bits that belong to the chunk. */
static inline uint32_t chunk_bits(const Chunk *chunk, const Use *use)
{
    uint32_t bits = use->chosen;
    if (use->address < chunk->low) {
        bits &= ~size_mask((uint32_t)(chunk->low - use->address));
    }
    if (chunk->high - use->address < 4) {
        bits &= size_mask((uint32_t)(chunk->high - use->address));
    }
    return bits;
}
