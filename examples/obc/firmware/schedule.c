#include "schedule.h"

#include "command.h"
#include "examples/common/bytes.h"
#include "examples/common/runtime.h"
#include "kernel.h"

typedef struct {
    uint32_t time;
    uint32_t size; /* 0 in a free slot */
    uint8_t command[SCHEDULE_COMMAND_MAX];
} Activity;

/* The command task, being the more urgent, is never interrupted by the task that releases. */
static Activity activities[SCHEDULE_SLOTS];

Status schedule_insert(const Request *request)
{
    for (Activity *slot = activities; slot < activities + SCHEDULE_SLOTS; slot++) {
        if (slot->size == 0) {
            slot->time = bytes_get32(request->data);
            slot->size = request->size - SCHEDULE_TIME_SIZE;
            memcpy(slot->command, request->data + SCHEDULE_TIME_SIZE, slot->size);
            return STATUS_OK;
        }
    }
    return STATUS_SCHEDULE_FULL;
}

Status schedule_reset(const Request *request)
{
    (void)request;
    for (size_t i = 0; i < SCHEDULE_SLOTS; i++) {
        activities[i].size = 0;
    }
    return STATUS_OK;
}

static Activity *earliest_due(uint32_t now)
{
    Activity *earliest = NULL;
    for (Activity *slot = activities; slot < activities + SCHEDULE_SLOTS; slot++) {
        if (slot->size > 0 && slot->time <= now && (!earliest || slot->time < earliest->time)) {
            earliest = slot;
        }
    }
    return earliest;
}

static bool submit(Activity *activity)
{
    Packet *packet = packet_try_take();
    if (!packet) {
        return false;
    }
    packet->size = activity->size;
    memcpy(packet->bytes, activity->command, activity->size);
    if (!command_submit(packet)) {
        packet_release(packet);
        return false;
    }
    activity->size = 0;
    return true;
}

void schedule_release(uint32_t now)
{
    for (bool released = true; released;) {
        uint32_t mask = critical_enter();
        Activity *activity = earliest_due(now);
        released = activity && submit(activity);
        critical_exit(mask);
    }
}
