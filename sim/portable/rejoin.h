/* sim/portable/rejoin.h: a faulty run that has a landmark's registers does just what the reference
 * does, until that reads a byte in which they differ. So it can leap there, or end at once. */
#pragma once
#include "sim/portable/landmarks.h"

/* After a leap the core has the reference's count of steps and its path. This is what it lost. */
typedef struct {
    int64_t extra_steps; /* 0 unless it has strayed */
    bool strayed;
} Lag;

/* The core's count of steps at which the run has hung. */
uint64_t rejoin_hang_step(const Reference *reference, const Lag *lag);

/* A count of steps at which to try next, at least `gap` on; UINT64_MAX if there is none. */
uint64_t rejoin_pause(const Landmarks *landmarks, const CoreStatus *status, uint64_t gap);

/* Returns true if the run will end as the reference does. Otherwise the core may have leapt over
 * `leapt` steps. */
bool rejoin_try(const Landmarks *landmarks, Core *core, Lag *lag, uint64_t *leapt);
