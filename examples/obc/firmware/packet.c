#include "packet.h"

#include "queue.h"

static Packet pool[PACKET_POOL_SIZE];
static Queue free_packets = QUEUE_OF(Packet *, PACKET_POOL_SIZE);

void packet_init(void)
{
    for (size_t i = 0; i < PACKET_POOL_SIZE; i++) {
        packet_release(&pool[i]);
    }
}

Packet *packet_take(void)
{
    Packet *packet;
    queue_receive(&free_packets, &packet);
    return packet;
}

Packet *packet_try_take(void)
{
    Packet *packet;
    return queue_poll(&free_packets, &packet) ? packet : NULL;
}

void packet_release(Packet *packet)
{
    packet->size = 0;
    queue_send(&free_packets, &packet);
}
