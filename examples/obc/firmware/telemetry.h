/* examples/obc/firmware/telemetry.h: builds reports and sends them in order. */
#pragma once
#include <stddef.h>

#include "packet.h"

/* From any task; waits for a buffer. The data, header and CRC must fit in PACKET_MAX. */
void telemetry_send(Message message, const uint8_t *data, size_t size);
void downlink_task(void);
