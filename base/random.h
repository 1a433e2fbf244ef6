/* base/random.h: seeded numbers (SplitMix64) that are the same on every machine. */
#pragma once
#include <stdint.h>

typedef struct {
    uint64_t state; /* the seed, at first */
} Random;

static inline uint64_t random_mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static inline uint64_t random_next(Random *random)
{
    random->state += 0x9e3779b97f4a7c15U;
    return random_mix(random->state);
}

/* The bias is below bound / 2^64. */
static inline uint64_t random_below(Random *random, uint64_t bound)
{
    return random_next(random) % bound;
}
