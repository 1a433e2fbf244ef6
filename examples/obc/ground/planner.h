/* examples/obc/ground/planner.h: makes up telecommands, and predicts the reports that they cause.
 */
#pragma once
#include <stdbool.h>

#include "base/array.h"
#include "base/random.h"
#include "examples/obc/protocol.h"

typedef struct {
    uint8_t bytes[PACKET_MAX];
    size_t size;
} Bytes;

typedef struct {
    Message message;
    Bytes data;        /* unused for housekeeping */
    uint32_t earliest; /* in ticks */
} Report;

/* In the order in which they must arrive. */
typedef struct {
    ARRAY(Report) reports;
    size_t arrived;
} Forecast;

typedef struct {
    Random random;
    uint16_t sequence;
    Forecast replies, scheduled;

    /* What the computer should hold once it has run every command sent. */
    uint32_t accepted, rejected, parked_activities;
    Mode mode;
    uint32_t parameters[PARAMETER_COUNT];
    uint8_t payload_table[PAYLOAD_TABLE_SIZE];
} Planner;

/* Besides the telecommands of protocol.h, an order may be one of these. */
enum {
    ORDER_DAMAGED = 1,
    ORDER_UNKNOWN_SERVICE,
    ORDER_BAD_ARGUMENT,
    ORDER_PARK_ACTIVITY, /* schedules a command for long after the pass */
};

typedef struct {
    uint16_t what;
    uint8_t acknowledgements;
    uint32_t pause; /* the least clock cycles from this command to the next */
} Order;

Planner planner_at_reset(void);
void planner_free(Planner *planner);
/* Returns the packet to send. A scheduled command is for the first cycle after tick `now`. */
Bytes planner_command(Planner *planner, Order order, uint32_t now);

/* NULL if all have arrived. */
static inline const Report *forecast_next(const Forecast *forecast)
{
    return forecast->arrived < forecast->reports.count ? &forecast->reports.items[forecast->arrived]
                                                       : NULL;
}
