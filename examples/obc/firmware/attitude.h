/* examples/obc/firmware/attitude.h: estimates the attitude and damps the spin with magnetorquers.
 */
#pragma once
#include "service.h"
#include "vector.h"

typedef struct {
    Quaternion attitude; /* relative to the body at the first sample */
    Vector rate;         /* rad/s, less the gyro's bias */
    Vector field;        /* a unit vector in the body's frame */
} Estimate;

void attitude_get_estimate(Estimate *estimate);
Mode attitude_mode(void);
void attitude_set_mode(Mode mode);
Status attitude_command_mode(const Request *request);
void attitude_task(void);
