#include "station.h"

#include <string.h>

#include "examples/common/bytes.h"
#include "examples/common/crc16.h"
#include "examples/common/stm32f4.h"

enum { TICK_CYCLES = CLOCK_HZ / TICK_HZ, PATIENCE = CLOCK_HZ / 2, ANALOG_TOLERANCE = 15 };
#define RATE_TOLERANCE 0.01F
#define DIRECTION_TOLERANCE 0.05F

static bool awaits_reports(const Station *station)
{
    return forecast_next(&station->planner.replies) || forecast_next(&station->planner.scheduled);
}

bool station_is_done(const Station *station)
{
    return station->orders_sent == station->pass->count &&
           station->frame_next == station->frame_size && !awaits_reports(station) &&
           station->received.size == 0;
}

static void encode_frame(Station *station, const Bytes *packet)
{
    uint8_t *end = station->frame;
    for (size_t i = 0; i < packet->size; i++) {
        const uint8_t byte = packet->bytes[i];
        if (byte == SLIP_END || byte == SLIP_ESCAPE) {
            *end++ = SLIP_ESCAPE;
            *end++ = byte == SLIP_END ? SLIP_ESCAPED_END : SLIP_ESCAPED_ESCAPE;
        } else {
            *end++ = byte;
        }
    }
    *end++ = SLIP_END;
    station->frame_size = (size_t)(end - station->frame);
    station->frame_next = 0;
}

/* A command that could race with a scheduled one's release or report waits for that too. */
static bool may_send(const Station *station, Order order)
{
    const bool could_race = order.what == TC_SCHEDULE_INSERT || order.what == TC_SCHEDULE_RESET ||
                            order.what == ORDER_PARK_ACTIVITY || order.what == TC_PING;
    return could_race ? !awaits_reports(station) : !forecast_next(&station->planner.replies);
}

static void begin_command(Station *station, uint64_t now)
{
    const Pass *pass = station->pass;
    if (station->orders_sent < pass->count && now >= station->resume_at &&
        may_send(station, pass->items[station->orders_sent])) {
        const Order order = pass->items[station->orders_sent++];
        const Bytes packet =
            planner_command(&station->planner, order, (uint32_t)(now / TICK_CYCLES));
        encode_frame(station, &packet);
        station->sent_at = now;
        station->resume_at = now + order.pause;
    } else if (now > station->sent_at + PATIENCE && awaits_reports(station)) {
        recorder_complain(station->recorder, "a report is still missing after telecommand %zu",
                          station->orders_sent);
    }
}

bool station_transmit(Station *station, uint64_t now, uint8_t *byte)
{
    if (station->frame_next == station->frame_size) {
        begin_command(station, now);
    }
    if (station->frame_next == station->frame_size) {
        return false;
    }
    *byte = station->frame[station->frame_next++];
    return true;
}

static int32_t field(const uint8_t *report, size_t index)
{
    return (int16_t)bytes_get16(report + 2 * index);
}

static Vector vector_field(const uint8_t *report, size_t index)
{
    const Vector counts = {(float)field(report, index), (float)field(report, index + 1),
                           (float)field(report, index + 2)};
    return vector_scale(counts, 1.0F / HK_SCALE);
}

static bool is_near(Vector a, Vector b, float tolerance)
{
    return vector_length(vector_add_scaled(a, b, -1)) < tolerance;
}

/* A magnetometer cannot see a turn about the field, so the attitude is judged by the field. */
static bool tells_truth(const Satellite *satellite, const uint8_t *report)
{
    const Vector direction = satellite_field_direction(satellite->attitude);
    const Quaternion attitude = {(float)field(report, HK_QUATERNION) / HK_SCALE,
                                 vector_field(report, HK_QUATERNION + 1)};
    return field(report, HK_FRAMES_LOST) == 0 &&
           abs(field(report, HK_BATTERY) - BATTERY_MV) < ANALOG_TOLERANCE &&
           abs(field(report, HK_CURRENT) - CURRENT_MA) < ANALOG_TOLERANCE &&
           abs(field(report, HK_TEMPERATURE) - TEMPERATURE_DECIKELVIN) < ANALOG_TOLERANCE &&
           is_near(vector_field(report, HK_RATE), satellite->rate, RATE_TOLERANCE) &&
           is_near(vector_field(report, HK_FIELD), direction, DIRECTION_TOLERANCE) &&
           is_near(satellite_field_direction(attitude), direction, DIRECTION_TOLERANCE);
}

/* The count of accepted commands may lack a scheduled one. */
static bool is_up_to_date(const Planner *planner, const uint8_t *report)
{
    return field(report, HK_MODE) == (int32_t)planner->mode &&
           field(report, HK_REJECTED) == (int32_t)planner->rejected &&
           planner->accepted - (uint32_t)field(report, HK_ACCEPTED) <= 1;
}

static bool take_if_next(const Planner *planner, Forecast *forecast, const Report *report)
{
    const Report *next = forecast_next(forecast);
    const bool matches =
        next && next->message == report->message && next->earliest <= report->earliest &&
        (report->message == TM_HOUSEKEEPING
             ? is_up_to_date(planner, report->data.bytes)
             : next->data.size == report->data.size &&
                   memcmp(next->data.bytes, report->data.bytes, report->data.size) == 0);
    forecast->arrived += matches;
    return matches;
}

static bool is_well_formed(const Station *station, const Bytes *packet, uint64_t now)
{
    const uint8_t *bytes = packet->bytes;
    return packet->size >= TM_DATA + CRC_SIZE && crc16(bytes, packet->size) == 0 &&
           bytes_get16(bytes + PACKET_ID) == TM_ID &&
           bytes_get16(bytes + PACKET_SEQUENCE) == (SEQUENCE_UNSEGMENTED | station->sequence) &&
           bytes_get16(bytes + PACKET_LENGTH) == packet->size - PACKET_LENGTH_BIAS &&
           bytes[PACKET_FLAGS] == PUS_VERSION && bytes_get16(bytes + TM_DESTINATION) == GROUND_ID &&
           now / TICK_CYCLES - bytes_get32(bytes + TM_TIME) < TICK_HZ / 10;
}

static const char *find_flaw(Station *station, const Bytes *packet, uint64_t now)
{
    if (!is_well_formed(station, packet, now)) {
        return "has a bad header or CRC";
    }
    Report report = {.message = bytes_get16(packet->bytes + PACKET_SERVICE),
                     .data.size = packet->size - TM_DATA - CRC_SIZE,
                     .earliest = bytes_get32(packet->bytes + TM_TIME)};
    memcpy(report.data.bytes, packet->bytes + TM_DATA, report.data.size);
    Planner *planner = &station->planner;
    const bool was_asked_for = take_if_next(planner, &planner->replies, &report) ||
                               take_if_next(planner, &planner->scheduled, &report);
    if (report.message != TM_HOUSEKEEPING) {
        return was_asked_for ? NULL : "is not the reply that was due";
    }
    return report.data.size == 2 * HK_COUNT && tells_truth(station->satellite, report.data.bytes)
               ? NULL
               : "has wrong housekeeping values";
}

void station_receive(Station *station, uint64_t now, uint8_t byte)
{
    Bytes *packet = &station->received;
    if (byte == SLIP_END && packet->size) {
        const char *flaw = find_flaw(station, packet, now);
        if (flaw) {
            recorder_complain(station->recorder, "telemetry packet %u %s", station->sequence, flaw);
        }
        station->sequence++;
        packet->size = 0;
    } else if (packet->size == PACKET_MAX) {
        recorder_complain(station->recorder, "telemetry packet %u is too long", station->sequence);
    } else if (byte != SLIP_END && byte != SLIP_ESCAPE) {
        const uint8_t unescaped = byte == SLIP_ESCAPED_END ? SLIP_END : SLIP_ESCAPE;
        packet->bytes[packet->size++] = station->escaped ? unescaped : byte;
    }
    station->escaped = byte == SLIP_ESCAPE;
}
