#include "telemetry.h"

#include "examples/common/bytes.h"
#include "examples/common/crc16.h"
#include "examples/common/runtime.h"
#include "queue.h"
#include "radio.h"

/* As long as the pool, so never full. */
static Queue downlink = QUEUE_OF(Packet *, PACKET_POOL_SIZE);

void telemetry_send(Message message, const uint8_t *data, size_t size)
{
    Packet *packet = packet_take();
    uint8_t *bytes = packet->bytes;
    packet->size = TM_DATA + size + CRC_SIZE;
    bytes_put16(bytes + PACKET_ID, TM_ID);
    bytes_put16(bytes + PACKET_LENGTH, packet->size - PACKET_LENGTH_BIAS);
    bytes[PACKET_FLAGS] = PUS_VERSION;
    bytes_put16(bytes + PACKET_SERVICE, message);
    bytes_put16(bytes + TM_DESTINATION, GROUND_ID);
    bytes_put32(bytes + TM_TIME, kernel_ticks());
    if (size > 0) {
        memcpy(bytes + TM_DATA, data, size);
    }
    queue_send(&downlink, &packet);
}

void downlink_task(void)
{
    for (uint16_t sequence = 0;; sequence++) {
        Packet *packet;
        queue_receive(&downlink, &packet);
        size_t covered = packet->size - CRC_SIZE;
        bytes_put16(packet->bytes + PACKET_SEQUENCE, SEQUENCE_UNSEGMENTED | sequence);
        bytes_put16(packet->bytes + covered, crc16(packet->bytes, covered));
        radio_send(packet);
        packet_release(packet);
    }
}
