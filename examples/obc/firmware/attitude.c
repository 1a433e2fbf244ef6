#include "attitude.h"

#include <stdbool.h>

#include "board.h"
#include "imu.h"
#include "kernel.h"
#include "parameters.h"

#define STEP_SECONDS (1.0F / IMU_HZ)
/* In microtesla. A reading outside the range of low Earth orbit is a sensor fault. */
#define FIELD_MIN 15.0F
#define FIELD_MAX 70.0F

static struct {
    Estimate estimate;
    Vector bias;
    Vector reference; /* the field's inertial direction, taken as constant */
    bool has_reference;
} filter = {.estimate.attitude.w = 1};

static volatile Mode current_mode = MODE_DETUMBLE;

static float gain(Parameter parameter)
{
    return (float)parameter_value(parameter) * 0.001F;
}

/* A complementary filter: integrates the gyro, and turns the estimate towards the measured field.
 */
static void filter_step(Vector gyro, Vector field)
{
    Estimate *estimate = &filter.estimate;
    if (!filter.has_reference) {
        filter.reference = field;
        filter.has_reference = true;
    }
    estimate->field = field;
    estimate->rate = vector_add_scaled(gyro, filter.bias, -1);
    Quaternion predicted = quaternion_advance(estimate->attitude, estimate->rate, STEP_SECONDS);
    Vector error = vector_cross(field, quaternion_to_body(predicted, filter.reference));
    estimate->attitude = quaternion_advance(
        predicted, vector_scale(error, gain(PARAMETER_FILTER_GAIN)), STEP_SECONDS);
    filter.bias = vector_add_scaled(filter.bias, error, -gain(PARAMETER_BIAS_GAIN) * STEP_SECONDS);
}

/* A dipole along rate x field gives a torque against the spin. */
static Vector detumbling_dipole(const Estimate *estimate)
{
    return vector_scale(vector_cross(estimate->rate, estimate->field),
                        gain(PARAMETER_DETUMBLE_GAIN));
}

void attitude_task(void)
{
    for (;;) {
        ImuSample sample;
        imu_receive(&sample);
        Vector dipole = {0, 0, 0};
        float strength = vector_length(sample.field);
        if (strength > FIELD_MIN && strength < FIELD_MAX) {
            filter_step(sample.rate, vector_scale(sample.field, 1 / strength));
            if (current_mode == MODE_DETUMBLE) {
                dipole = detumbling_dipole(&filter.estimate);
            }
        }
        board_drive_torquers(dipole);
    }
}

void attitude_get_estimate(Estimate *estimate)
{
    uint32_t mask = critical_enter();
    *estimate = filter.estimate;
    critical_exit(mask);
}

Mode attitude_mode(void)
{
    return current_mode;
}

void attitude_set_mode(Mode mode)
{
    current_mode = mode;
}

Status attitude_command_mode(const Request *request)
{
    if (request->data[0] >= MODE_COUNT) {
        return STATUS_BAD_ARGUMENT;
    }
    attitude_set_mode(request->data[0]);
    return STATUS_OK;
}
