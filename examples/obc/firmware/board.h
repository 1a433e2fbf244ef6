/* examples/obc/firmware/board.h: clocks, interrupt lines, and the peripherals that are polled. */
#pragma once
#include <stdint.h>

#include "examples/obc/wiring.h"
#include "vector.h"

void board_init(void);
void board_feed_watchdog(void);
/* For one task only. */
uint32_t board_read_adc(uint32_t channel);
/* Each component is a fraction of full strength, and saturates. */
void board_drive_torquers(Vector dipole);
