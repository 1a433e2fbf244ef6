#include "housekeeping.h"

#include "attitude.h"
#include "board.h"
#include "command.h"
#include "examples/common/bytes.h"
#include "kernel.h"
#include "parameters.h"
#include "radio.h"
#include "schedule.h"
#include "telemetry.h"

enum { CYCLE_TICKS = TICK_HZ / 10 };
#define SMOOTHING 0.25F

/* From ADC counts to the units of the report. */
static const struct {
    float gain, offset;
} calibration[CHANNEL_COUNT] = {
    [CHANNEL_BATTERY] = {2.417F, 0},
    [CHANNEL_CURRENT] = {0.403F, -12},
    [CHANNEL_TEMPERATURE] = {0.806F, 2231.5F},
};

static volatile float readings[CHANNEL_COUNT];
static volatile bool periodic = true;

static void sample_channels(float weight)
{
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        float value = (float)board_read_adc(channel) * calibration[channel].gain +
                      calibration[channel].offset;
        readings[channel] += weight * (value - readings[channel]);
    }
}

static void put_field(uint8_t *report, uint32_t field, float value)
{
    bytes_put16(report + 2 * field, (uint32_t)(int32_t)value);
}

static void put_vector(uint8_t *report, uint32_t field, Vector vector)
{
    put_field(report, field, vector.x * HK_SCALE);
    put_field(report, field + 1, vector.y * HK_SCALE);
    put_field(report, field + 2, vector.z * HK_SCALE);
}

static void send_report(void)
{
    uint8_t report[2 * HK_COUNT];
    Estimate estimate;
    attitude_get_estimate(&estimate);
    bytes_put16(report + 2 * HK_MODE, attitude_mode());
    bytes_put16(report + 2 * HK_ACCEPTED, command_accepted_count());
    bytes_put16(report + 2 * HK_REJECTED, command_rejected_count());
    bytes_put16(report + 2 * HK_FRAMES_LOST, radio_frames_lost());
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        put_field(report, HK_BATTERY + channel, readings[channel]);
    }
    put_field(report, HK_QUATERNION, estimate.attitude.w * HK_SCALE);
    put_vector(report, HK_QUATERNION + 1, estimate.attitude.v);
    put_vector(report, HK_RATE, estimate.rate);
    put_vector(report, HK_FIELD, estimate.field);
    telemetry_send(TM_HOUSEKEEPING, report, sizeof report);
}

Status housekeeping_set_periodic(const Request *request)
{
    periodic = request->message == TC_HOUSEKEEPING_ON;
    return STATUS_OK;
}

Status housekeeping_report_once(const Request *request)
{
    (void)request;
    send_report();
    return STATUS_OK;
}

void housekeeping_task(void)
{
    uint32_t cycles_since_report = 0;
    float weight = 1; /* the first sample has nothing to be averaged with */
    for (uint32_t tick = 1;; tick += CYCLE_TICKS) {
        kernel_sleep_until(tick);
        sample_channels(weight);
        weight = SMOOTHING;
        if (readings[CHANNEL_BATTERY] < (float)parameter_value(PARAMETER_BATTERY_LOW)) {
            attitude_set_mode(MODE_STANDBY);
        }
        schedule_release(tick);
        if (periodic && ++cycles_since_report >= parameter_value(PARAMETER_REPORT_PERIOD)) {
            cycles_since_report = 0;
            send_report();
        }
        board_feed_watchdog();
    }
}
