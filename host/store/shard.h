/* host/store/shard.h: the part of a campaign that one machine runs. */
#pragma once
#include <stdint.h>

enum { SHARD_MOST = 100000 };

/* Zeroed for a whole campaign. */
typedef struct {
    uint32_t number; /* from 1 */
    uint32_t count;
} Shard;
