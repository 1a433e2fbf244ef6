#include "sim/portable/rejoin.h"

#include "sim/judge.h"

/* A run that differs in more bytes will soon read one of them. */
enum { MOST_DIFFERENCES = 64 };

uint64_t rejoin_hang_step(const Reference *reference, const Lag *lag)
{
    return judge_quiet_limit(reference, 0) + 1 - (uint64_t)lag->extra_steps;
}

uint64_t rejoin_pause(const Landmarks *landmarks, const CoreStatus *status, uint64_t gap)
{
    if (status->strayed) {
        /* Where the landmarks now lie is unknown, so each try is at another phase of the stride. */
        return status->steps + gap + 1;
    }
    const uint32_t next = landmarks_before(landmarks, status->steps + gap - 1) + 1;
    return next < landmarks->snapshots.count ? landmarks_step(landmarks, next) : UINT64_MAX;
}

/* A run on the reference's path must keep its step, or its path flag would be unknown. */
static uint32_t find_landmark(const Landmarks *landmarks, Core *core)
{
    const CoreStatus *status = core_status(core);
    if (status->strayed) {
        return landmarks_match(landmarks, core);
    }
    const uint32_t landmark = landmarks_before(landmarks, status->steps);
    return landmarks_step(landmarks, landmark) == status->steps &&
                   core_same_registers(core, landmarks->snapshots.items[landmark])
               ? landmark
               : NO_LANDMARK;
}

typedef struct {
    size_t count;
    uint64_t addresses[MOST_DIFFERENCES];
    NextAccess next[MOST_DIFFERENCES];
} Bytes;

/* Bytes that are merely never read stay, because a run that leaves the path may read them. */
static void leap(const Landmarks *landmarks, Core *core, const Bytes *bytes, uint32_t to)
{
    uint8_t values[MOST_DIFFERENCES];
    for (size_t i = 0; i < bytes->count; i++) {
        values[i] = *core_memory(core, bytes->addresses[i], 1);
    }
    core_restore(core, landmarks->snapshots.items[to]);
    for (size_t i = 0; i < bytes->count; i++) {
        if (bytes->next[i].interval >= to) {
            core_flip(core, bytes->addresses[i],
                      *core_memory(core, bytes->addresses[i], 1) ^ values[i]);
        }
    }
}

bool rejoin_try(const Landmarks *landmarks, Core *core, Lag *lag, uint64_t *leapt)
{
    const uint32_t from = find_landmark(landmarks, core);
    if (from == NO_LANDMARK) {
        return false;
    }
    const CoreStatus *status = core_status(core);
    const Lag after = {lag->extra_steps +
                           (int64_t)(status->steps - landmarks_step(landmarks, from)),
                       lag->strayed || status->strayed};
    Bytes bytes;
    bytes.count = core_memory_differences(core, landmarks->snapshots.items[from], bytes.addresses,
                                          MOST_DIFFERENCES);
    const bool may_hang =
        landmarks->reference->steps >= rejoin_hang_step(landmarks->reference, &after);
    if (bytes.count == MOST_DIFFERENCES || may_hang) {
        return false;
    }
    uint32_t due = NO_LANDMARK;
    for (size_t i = 0; i < bytes.count; i++) {
        bytes.next[i] = landmarks_next_access(landmarks, bytes.addresses[i], from);
        due = bytes.next[i].is_read ? MIN_OF(due, bytes.next[i].interval) : due;
    }
    if (due == NO_LANDMARK) {
        return true;
    }
    if (due > from) {
        leap(landmarks, core, &bytes, due);
        *lag = after;
        *leapt = (uint64_t)(due - from) * landmarks->stride;
    }
    return false;
}
