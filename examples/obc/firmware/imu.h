/* examples/obc/firmware/imu.h: the gyro and magnetometer, read as soon as they have a sample. */
#pragma once
#include "vector.h"

typedef struct {
    Vector rate;  /* rad/s */
    Vector field; /* microtesla */
} ImuSample;

void imu_init(void);
/* Waits for the next sample. */
void imu_receive(ImuSample *sample);
void exti0_handler(void);
