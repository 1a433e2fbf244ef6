/* A telecommand handler that polls its UART and takes no interrupts. */
#include <stdbool.h>

#include "examples/common/bytes.h"
#include "examples/common/crc16.h"
#include "examples/common/runtime.h"
#include "examples/common/stm32f4.h"
#include "examples/handler/protocol.h"

typedef struct {
    uint8_t store[STORE_SIZE];
    uint8_t switches;
    uint16_t done, refused;
} Handler;

static uint8_t uart_get(void)
{
    while (!(REG(USART1_SR) & USART_RXNE)) {
    }
    return (uint8_t)REG(USART1_DR);
}

static void uart_put(uint8_t byte)
{
    while (!(REG(USART1_SR) & USART_TXE)) {
    }
    REG(USART1_DR) = byte;
}

/* Skips noise and oversized frames. Returns whether the CRC is right. */
static bool receive_frame(uint8_t *frame)
{
    do {
        while (uart_get() != SYNC) {
        }
        frame[FRAME_CODE] = uart_get();
        frame[FRAME_SIZE] = uart_get();
    } while (frame[FRAME_SIZE] > PAYLOAD_MAX);
    size_t size = FRAME_PAYLOAD + frame[FRAME_SIZE] + CRC_SIZE;
    for (size_t i = FRAME_PAYLOAD; i < size; i++) {
        frame[i] = uart_get();
    }
    return crc16(frame, size) == 0;
}

static void send_frame(uint8_t *frame)
{
    size_t size = FRAME_PAYLOAD + frame[FRAME_SIZE];
    bytes_put16(frame + size, crc16(frame, size));
    uart_put(SYNC);
    for (size_t i = 0; i < size + CRC_SIZE; i++) {
        uart_put(frame[i]);
    }
}

static Reply set_payload(uint8_t *reply, const uint8_t *bytes, uint8_t size)
{
    memcpy(reply + FRAME_PAYLOAD, bytes, size);
    reply[FRAME_SIZE] = size;
    return REPLY_DONE;
}

static Reply execute(Handler *handler, const uint8_t *command, uint8_t *reply)
{
    const uint8_t *payload = command + FRAME_PAYLOAD;
    uint8_t size = command[FRAME_SIZE];
    uint8_t fields[4];
    switch (command[FRAME_CODE]) {
    case COMMAND_ECHO:
        return set_payload(reply, payload, size);
    case COMMAND_WRITE:
        if (size < 1 || payload[0] + size - 1 > STORE_SIZE) {
            return REPLY_BAD_ARGUMENT;
        }
        memcpy(handler->store + payload[0], payload + 1, size - 1U);
        return REPLY_DONE;
    case COMMAND_READ:
        if (size != 2 || payload[1] > PAYLOAD_MAX || payload[0] + payload[1] > STORE_SIZE) {
            return REPLY_BAD_ARGUMENT;
        }
        return set_payload(reply, handler->store + payload[0], payload[1]);
    case COMMAND_CHECK:
        bytes_put16(fields, crc16(handler->store, STORE_SIZE));
        return set_payload(reply, fields, CRC_SIZE);
    case COMMAND_SWITCH:
        if (size != 2) {
            return REPLY_BAD_ARGUMENT;
        }
        handler->switches = (uint8_t)((handler->switches | payload[0]) & ~payload[1]);
        REG(GPIOB_ODR) = handler->switches;
        return set_payload(reply, &handler->switches, 1);
    case COMMAND_COUNTERS:
        bytes_put16(fields, handler->done);
        bytes_put16(fields + 2, handler->refused);
        return set_payload(reply, fields, 4);
    default:
        return REPLY_BAD_COMMAND;
    }
}

int main(void)
{
    static Handler handler;
    REG(RCC_AHB1ENR) = RCC_GPIOA | RCC_GPIOB;
    REG(RCC_APB2ENR) = RCC_USART1;
    REG(USART1_BRR) = CLOCK_HZ / BAUD_RATE;
    REG(USART1_CR1) = USART_ENABLE;
    for (;;) {
        uint8_t command[FRAME_PAYLOAD + PAYLOAD_MAX + CRC_SIZE];
        uint8_t reply[sizeof command];
        reply[FRAME_SIZE] = 0;
        Reply code = receive_frame(command) ? execute(&handler, command, reply) : REPLY_BAD_CRC;
        if (code == REPLY_DONE) {
            handler.done++;
        } else {
            handler.refused++;
        }
        reply[FRAME_CODE] = (uint8_t)code;
        send_frame(reply);
    }
}
