/* examples/obc/ground/peripherals.h: the board's devices and their timing.
 * Time passes only at MMIO accesses and while idle, so every build records the same case. */
#pragma once
#include "station.h"

enum { REGISTERS_MAX = 32 };

typedef struct {
    Recorder *recorder;
    Satellite *satellite;
    Station *station;

    /* In clock cycles since reset. */
    uint64_t now;
    uint64_t next_tick, next_sample, next_uplink_byte;
    uint64_t uart_free_at, spi_done_at, adc_done_at, watchdog_fed_at;

    bool tick_due, sample_due;
    bool uart_pended; /* and its handler has not yet read the status */
    bool has_received;
    uint8_t received;
    uint8_t burst[IMU_SAMPLE_SIZE];
    size_t spi_exchanges; /* since the inertial unit was selected */

    struct {
        uint32_t address, value;
    } written[REGISTERS_MAX];
} Peripherals;

/* Resets the devices. The world that it returns ends the run when the station is done. */
World peripherals_connect(Peripherals *board, Recorder *recorder, Satellite *satellite,
                          Station *station);
