/* examples/obc/wiring.h: how the board connects its sensors and actuators. */
#pragma once

/* The inertial unit is on SPI1 and raises EXTI0 for each sample. A burst read gives three rates and
 * three field components, each signed, 16 bits and big-endian. */
enum {
    IMU_SELECT_PIN = 1 << 4, /* port A, active low */
    IMU_READY_LINE = 1 << 0,
    IMU_BURST_READ = 0xa8,
    IMU_SAMPLE_SIZE = 12,
};
#define IMU_HZ 20
#define IMU_COUNTS_PER_RAD_S 8192
#define IMU_COUNTS_PER_MICROTESLA 128

/* Each magnetorquer has a TIM1 channel for its strength and a port B pin, from 0, that reverses it.
 */
#define TORQUER_PERIOD 1000
#define TORQUER_REVERSE_PINS 7U

enum { CHANNEL_BATTERY, CHANNEL_CURRENT, CHANNEL_TEMPERATURE, CHANNEL_COUNT };
