#include "radio.h"

#include "command.h"
#include "examples/common/stm32f4.h"
#include "kernel.h"

static struct {
    Packet *packet; /* NULL between frames, and while discarding */
    bool escaped, discarding;
    volatile uint32_t frames_lost;
} receiver;

static struct {
    const uint8_t *next, *end;
    TaskSet waiting;
} transmitter;

void radio_init(void)
{
    REG(USART1_BRR) = CLOCK_HZ / BAUD_RATE;
    REG(USART1_CR1) = USART_ENABLE | USART_RXNEIE;
}

uint32_t radio_frames_lost(void)
{
    return receiver.frames_lost;
}

static void discard_frame(void)
{
    if (receiver.packet) {
        packet_release(receiver.packet);
        receiver.packet = NULL;
    }
    receiver.discarding = true;
    receiver.frames_lost++;
}

static void store_byte(uint8_t byte)
{
    if (!receiver.packet) {
        receiver.packet = packet_try_take();
    }
    if (receiver.packet && receiver.packet->size < PACKET_MAX) {
        receiver.packet->bytes[receiver.packet->size++] = byte;
    } else {
        discard_frame();
    }
}

static void receive_byte(uint8_t byte)
{
    if (byte == SLIP_END) {
        if (receiver.packet && !command_submit(receiver.packet)) {
            discard_frame();
        }
        receiver.packet = NULL;
        receiver.discarding = false;
    } else if (byte != SLIP_ESCAPE && !receiver.discarding) {
        uint8_t unescaped = byte == SLIP_ESCAPED_END ? SLIP_END : SLIP_ESCAPE;
        store_byte(receiver.escaped ? unescaped : byte);
    }
    receiver.escaped = byte == SLIP_ESCAPE;
}

static void transmit_byte(void)
{
    REG(USART1_DR) = *transmitter.next++;
    if (transmitter.next == transmitter.end) {
        uint32_t mask = critical_enter();
        REG(USART1_CR1) &= ~(uint32_t)USART_TXEIE;
        kernel_wake(&transmitter.waiting);
        critical_exit(mask);
    }
}

void usart1_handler(void)
{
    uint32_t status = REG(USART1_SR);
    if (status & USART_RXNE) {
        uint8_t byte = (uint8_t)REG(USART1_DR);
        Packet *packet = receiver.packet;
        /* Most bytes only extend the packet, and need no call. */
        if (packet && packet->size < PACKET_MAX && !receiver.escaped && byte != SLIP_END &&
            byte != SLIP_ESCAPE) {
            packet->bytes[packet->size++] = byte;
        } else {
            receive_byte(byte);
        }
    }
    if ((status & USART_TXE) && transmitter.next != transmitter.end) {
        transmit_byte();
    }
}

static size_t encode_frame(uint8_t *frame, const Packet *packet)
{
    size_t size = 0;
    frame[size++] = SLIP_END;
    for (size_t i = 0; i < packet->size; i++) {
        uint8_t byte = packet->bytes[i];
        if (byte == SLIP_END || byte == SLIP_ESCAPE) {
            frame[size++] = SLIP_ESCAPE;
            byte = byte == SLIP_END ? SLIP_ESCAPED_END : SLIP_ESCAPED_ESCAPE;
        }
        frame[size++] = byte;
    }
    frame[size++] = SLIP_END;
    return size;
}

void radio_send(const Packet *packet)
{
    static uint8_t frame[2 * PACKET_MAX + 2];
    size_t size = encode_frame(frame, packet);
    uint32_t mask = critical_enter();
    transmitter.next = frame;
    transmitter.end = frame + size;
    REG(USART1_CR1) |= USART_TXEIE;
    kernel_wait(&transmitter.waiting);
    critical_exit(mask);
}
