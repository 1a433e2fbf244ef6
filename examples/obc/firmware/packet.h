/* examples/obc/firmware/packet.h: a pool of packet buffers. Whoever holds the pointer owns one. */
#pragma once
#include <stdint.h>

#include "examples/obc/protocol.h"

enum { PACKET_POOL_SIZE = 8 };

typedef struct {
    uint32_t size;
    uint8_t bytes[PACKET_MAX];
} Packet;

void packet_init(void);
Packet *packet_take(void);     /* waits for a free buffer */
Packet *packet_try_take(void); /* NULL if none is free */
void packet_release(Packet *packet);
