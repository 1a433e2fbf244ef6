/* examples/obc/ground/satellite.h: a tumbling body in a constant field, and what its sensors say.
 */
#pragma once
#include "base/random.h"
#include "examples/obc/firmware/vector.h"
#include "examples/obc/wiring.h"

typedef struct {
    Random noise;
    Quaternion attitude;
    Vector rate;   /* rad/s */
    Vector dipole; /* as a fraction of full strength */
} Satellite;

enum { BATTERY_MV = 7600, CURRENT_MA = 350, TEMPERATURE_DECIKELVIN = 2930 };

Satellite satellite_after_release(void);
/* Moves on by one period of the inertial unit, and fills its burst. */
void satellite_sample(Satellite *satellite, uint8_t burst[IMU_SAMPLE_SIZE]);
uint32_t satellite_read_adc(Satellite *satellite, uint32_t channel);
/* The field's direction for a body that has turned by `attitude` since its release. */
Vector satellite_field_direction(Quaternion attitude);
