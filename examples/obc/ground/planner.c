#include "planner.h"

#include <string.h>

#include "examples/common/bytes.h"
#include "examples/common/crc16.h"

enum { LOAD_MAX = 12, UNKNOWN_MESSAGE = 200 << 8 | 1, TICKS_PER_DAY = 86400 * TICK_HZ };

/* Each value at reset, and the range that operators use. */
static const struct {
    uint32_t initial, low, high;
} settings[PARAMETER_COUNT] = {
    [PARAMETER_REPORT_PERIOD] = {5, 3, 10},       [PARAMETER_FILTER_GAIN] = {1000, 500, 2000},
    [PARAMETER_BIAS_GAIN] = {50, 10, 100},        [PARAMETER_DETUMBLE_GAIN] = {5000, 2000, 10000},
    [PARAMETER_BATTERY_LOW] = {6600, 6200, 7000},
};

/* A telecommand's content, and what its service does with it. */
typedef struct {
    uint16_t message;
    Bytes data;
    Report report; /* none if its message is 0 */
    Status status;
} Plan;

Planner planner_at_reset(void)
{
    Planner planner = {.random = {1}, .mode = MODE_DETUMBLE};
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        planner.parameters[i] = settings[i].initial;
    }
    return planner;
}

void planner_free(Planner *planner)
{
    ARRAY_FREE(&planner->replies.reports);
    ARRAY_FREE(&planner->scheduled.reports);
}

static uint32_t between(Planner *planner, uint32_t low, uint32_t high)
{
    return low + (uint32_t)random_below(&planner->random, high - low + 1);
}

static void add_field(Bytes *to, uint32_t value, size_t size)
{
    while (size--) {
        to->bytes[to->size++] = (uint8_t)(value >> 8 * size);
    }
}

static void add_bytes(Bytes *to, const uint8_t *bytes, size_t size)
{
    memcpy(to->bytes + to->size, bytes, size);
    to->size += size;
}

static Bytes build_packet(Planner *planner, const Plan *plan, uint8_t acknowledgements)
{
    Bytes packet = {0};
    add_field(&packet, TC_ID, 2);
    add_field(&packet, SEQUENCE_UNSEGMENTED | planner->sequence++, 2);
    add_field(&packet, (uint32_t)(TC_DATA + plan->data.size + CRC_SIZE - PACKET_LENGTH_BIAS), 2);
    add_field(&packet, PUS_VERSION | acknowledgements, 1);
    add_field(&packet, plan->message, 2);
    add_field(&packet, GROUND_ID, 2);
    add_bytes(&packet, plan->data.bytes, plan->data.size);
    add_field(&packet, crc16(packet.bytes, packet.size), CRC_SIZE);
    return packet;
}

static void plan_memory(Planner *planner, Plan *plan)
{
    static const uint8_t identity[] = IDENTITY;
    const bool loads = plan->message == TC_MEMORY_LOAD;
    const bool in_table = loads || between(planner, 0, 3);
    const uint32_t area_size = in_table ? PAYLOAD_TABLE_SIZE : sizeof identity;
    const uint32_t most = plan->message == TC_MEMORY_DUMP ? MEMORY_DUMP_MAX : area_size;
    const uint32_t size = between(planner, 1, loads ? LOAD_MAX : most);
    const uint32_t offset = between(planner, 0, area_size - size);
    const uint8_t *bytes = (in_table ? planner->payload_table : identity) + offset;
    add_field(&plan->data, in_table ? AREA_PAYLOAD_TABLE : AREA_IDENTITY, 1);
    add_field(&plan->data, offset, 1);
    add_field(&plan->data, size, 1);
    if (loads) {
        for (size_t i = 0; i < size; i++) {
            planner->payload_table[offset + i] = (uint8_t)between(planner, 0, 255);
        }
        add_bytes(&plan->data, bytes, size);
    } else if (plan->message == TC_MEMORY_DUMP) {
        plan->report = (Report){.message = TM_MEMORY_DUMP, .data = plan->data};
        add_bytes(&plan->report.data, bytes, size);
    } else {
        plan->report = (Report){.message = TM_MEMORY_CHECK, .data = plan->data};
        add_field(&plan->report.data, crc16(bytes, size), CRC_SIZE);
    }
}

static void plan_parameter(Planner *planner, Plan *plan)
{
    const uint32_t parameter = between(planner, 0, PARAMETER_COUNT - 1);
    uint32_t *value = &planner->parameters[parameter];
    add_field(&plan->data, parameter, 1);
    if (plan->message == TC_PARAMETER_SET) {
        *value = between(planner, settings[parameter].low, settings[parameter].high);
        add_field(&plan->data, *value, 4);
    } else {
        plan->report = (Report){.message = TM_PARAMETER, .data = plan->data};
        add_field(&plan->report.data, *value, 4);
    }
}

static void plan_activity(Planner *planner, Plan *plan, uint32_t time, bool parks)
{
    const Bytes ping = build_packet(planner, &(Plan){.message = TC_PING}, 0);
    plan->message = TC_SCHEDULE_INSERT;
    add_field(&plan->data, time, 4);
    add_bytes(&plan->data, ping.bytes, ping.size);
    if (planner->parked_activities == SCHEDULE_SLOTS) {
        plan->status = STATUS_SCHEDULE_FULL;
    } else if (parks) {
        planner->parked_activities++;
    } else {
        planner->accepted++;
        ARRAY_PUSH(&planner->scheduled.reports, (Report){.message = TM_PING, .earliest = time});
    }
}

static Plan make_plan(Planner *planner, uint16_t what, uint32_t now)
{
    Plan plan = {.message = what};
    switch (what) {
    case TC_HOUSEKEEPING_ONCE:
        plan.report.message = TM_HOUSEKEEPING;
        break;
    case TC_MEMORY_LOAD:
    case TC_MEMORY_DUMP:
    case TC_MEMORY_CHECK:
        plan_memory(planner, &plan);
        break;
    case TC_SET_MODE:
        planner->mode = between(planner, 0, 3) ? MODE_DETUMBLE : MODE_STANDBY;
        add_field(&plan.data, planner->mode, 1);
        break;
    case TC_SCHEDULE_RESET:
        planner->parked_activities = 0;
        break;
    case TC_SCHEDULE_INSERT:
        plan_activity(planner, &plan, now + 1, false);
        break;
    case ORDER_PARK_ACTIVITY:
        plan_activity(planner, &plan, now + TICKS_PER_DAY, true);
        break;
    case TC_PING:
    case ORDER_DAMAGED:
        plan = (Plan){.message = TC_PING, .report.message = TM_PING};
        break;
    case TC_PARAMETER_GET:
    case TC_PARAMETER_SET:
        plan_parameter(planner, &plan);
        break;
    case ORDER_UNKNOWN_SERVICE:
        plan.message = UNKNOWN_MESSAGE;
        break;
    case ORDER_BAD_ARGUMENT:
        plan = (Plan){.message = TC_SET_MODE, .status = STATUS_BAD_ARGUMENT};
        add_field(&plan.data, MODE_COUNT, 1);
        break;
    default:
        break;
    }
    return plan;
}

static void expect_verification(Planner *planner, Message message, const Bytes *packet,
                                Status status)
{
    Report report = {.message = message};
    add_bytes(&report.data, packet->bytes, REQUEST_ID_SIZE);
    if (status != STATUS_OK) {
        add_field(&report.data, status, 1);
    }
    ARRAY_PUSH(&planner->replies.reports, report);
}

Bytes planner_command(Planner *planner, Order order, uint32_t now)
{
    const Plan plan = make_plan(planner, order.what, now);
    Bytes packet = build_packet(planner, &plan, order.acknowledgements);
    if (order.what == ORDER_DAMAGED || order.what == ORDER_UNKNOWN_SERVICE) {
        Status status = STATUS_UNKNOWN_SERVICE;
        if (order.what == ORDER_DAMAGED) {
            const uint32_t bit = between(planner, 0, 8 * (uint32_t)packet.size - 1);
            packet.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
            status = STATUS_BAD_CRC;
        }
        planner->rejected++;
        expect_verification(planner, TM_REJECTED, &packet, status);
        return packet;
    }
    planner->accepted++;
    if (order.acknowledgements & ACK_ACCEPTANCE) {
        expect_verification(planner, TM_ACCEPTED, &packet, STATUS_OK);
    }
    if (plan.report.message) {
        ARRAY_PUSH(&planner->replies.reports, plan.report);
    }
    if (plan.status != STATUS_OK) {
        expect_verification(planner, TM_FAILED, &packet, plan.status);
    } else if (order.acknowledgements & ACK_COMPLETION) {
        expect_verification(planner, TM_COMPLETED, &packet, STATUS_OK);
    }
    return packet;
}
