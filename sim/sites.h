/* sim/sites.h: every bit that a reference run fetches or loads. Immutable once drawn; threads may
 * share it. */
#pragma once
#include "sim/reference.h"

/* One fetch or read, whose bits are sites. */
typedef struct {
    uint64_t first; /* the chosen sites in the uses before this one */
    uint32_t step, address;
    uint32_t chosen;    /* bit 8 * byte + bit */
    uint32_t waited[4]; /* for each byte, the steps since its previous access */
    uint8_t kind;       /* FlipKind */
    uint8_t ordinal;
} Use;

typedef struct {
    ARRAY(Use) uses; /* in step order */
    Words visits;    /* by step from the start: earlier arrivals at its address */
    Words blocks;    /* likewise: which execution of a basic block it is in */
    uint64_t existing[MODEL_COUNT];
    uint64_t chosen;
    uint64_t output_exposure;
} Sites;

/* models has bit n for Model n. All of their sites are chosen. */
void sites_find(Sites *sites, const Reference *reference, uint32_t models);
/* Keeps `count` of them, drawn uniformly without replacement. */
void sites_sample(Sites *sites, uint64_t count, uint64_t seed);
void sites_free(Sites *sites);

static inline Model use_model(const Use *use)
{
    return use->kind == FLIP_FETCH ? MODEL_FETCH : MODEL_LOAD;
}

static inline Flip use_flip(const Use *use, uint32_t bit, bool transient)
{
    return (Flip){use->address + bit / 8, bit & 7, use->kind, use->ordinal, transient};
}

/* The site's place among all the chosen ones. */
static inline uint64_t use_site_index(const Use *use, uint32_t bit)
{
    return use->first + (uint64_t)__builtin_popcount(use->chosen & ((1U << bit) - 1));
}
