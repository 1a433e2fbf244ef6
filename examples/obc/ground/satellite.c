#include "satellite.h"

#include "examples/common/bytes.h"

#define FIELD_MICROTESLA 42.0F
#define FULL_ACCELERATION 0.004F /* rad/s^2, from a full dipole across the field */

enum { GYRO_NOISE = 6, FIELD_NOISE = 20, ADC_NOISE = 4 }; /* counts, either way */

Satellite satellite_after_release(void)
{
    return (Satellite){.noise = {2}, .attitude.w = 1, .rate = {0.11F, -0.07F, 0.16F}};
}

Vector satellite_field_direction(Quaternion attitude)
{
    return quaternion_to_body(attitude, (Vector){0.48F, -0.36F, 0.8F});
}

static uint32_t with_noise(Satellite *satellite, float counts, uint32_t noise)
{
    return (uint32_t)(int32_t)counts + (uint32_t)random_below(&satellite->noise, 2 * noise + 1) -
           noise;
}

static void put_vector(Satellite *satellite, uint8_t *bytes, Vector counts, uint32_t noise)
{
    bytes_put16(bytes, with_noise(satellite, counts.x, noise));
    bytes_put16(bytes + 2, with_noise(satellite, counts.y, noise));
    bytes_put16(bytes + 4, with_noise(satellite, counts.z, noise));
}

void satellite_sample(Satellite *satellite, uint8_t burst[IMU_SAMPLE_SIZE])
{
    static const Vector gyro_bias = {0.002F, -0.001F, 0.0015F};
    satellite->attitude = quaternion_advance(satellite->attitude, satellite->rate, 1.0F / IMU_HZ);
    const Vector field = satellite_field_direction(satellite->attitude);
    satellite->rate = vector_add_scaled(satellite->rate, vector_cross(satellite->dipole, field),
                                        FULL_ACCELERATION / IMU_HZ);
    const Vector gyro = vector_add_scaled(satellite->rate, gyro_bias, 1);
    put_vector(satellite, burst, vector_scale(gyro, IMU_COUNTS_PER_RAD_S), GYRO_NOISE);
    put_vector(satellite, burst + IMU_SAMPLE_SIZE / 2,
               vector_scale(field, FIELD_MICROTESLA * IMU_COUNTS_PER_MICROTESLA), FIELD_NOISE);
}

uint32_t satellite_read_adc(Satellite *satellite, uint32_t channel)
{
    static const float counts[CHANNEL_COUNT] = {
        [CHANNEL_BATTERY] = (float)BATTERY_MV / 2.417F,
        [CHANNEL_CURRENT] = (CURRENT_MA + 12) / 0.403F,
        [CHANNEL_TEMPERATURE] = ((float)TEMPERATURE_DECIKELVIN - 2231.5F) / 0.806F,
    };
    return channel < CHANNEL_COUNT ? with_noise(satellite, counts[channel], ADC_NOISE) : 0;
}
