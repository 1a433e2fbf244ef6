/* An instrument controller: samples on each SysTick, and takes commands by UART interrupt. */
#include "drivers.hpp"
#include "examples/common/stm32f4.h"
#include "instrument.hpp"
#include "mailbox.hpp"

namespace
{

struct Event {
    bool is_tick;
    uint8_t byte;
};

struct Reply {
    uint8_t code;
    uint16_t value = 0;
};

Mailbox<Event, 16> events;

/* Goes on sampling while it waits. */
uint8_t receive()
{
    for (;;) {
        const Event event = events.wait();
        if (!event.is_tick) {
            return event.byte;
        }
        Instrument::sample_all();
    }
}

template <typename... Bytes> void send_frame(Bytes... bytes)
{
    const uint8_t frame[FRAME_SIZE] = {SYNC, static_cast<uint8_t>(bytes)...,
                                       static_cast<uint8_t>(-(bytes + ...))};
    for (const uint8_t byte : frame) {
        while (!(REG(USART1_SR) & USART_TXE)) {
        }
        REG(USART1_DR) = byte;
    }
}

Reply execute(uint8_t code, Instrument &instrument, uint8_t argument)
{
    const Instrument::Samples &samples = instrument.samples();
    switch (code) {
    case COMMAND_POWER:
        instrument.set_power(argument != 0);
        return {REPLY_DONE};
    case COMMAND_CONFIGURE:
        return instrument.configure(argument) ? Reply{REPLY_DONE} : Reply{REPLY_BAD_ARGUMENT};
    case COMMAND_MEAN:
        return samples.is_empty() ? Reply{REPLY_NO_SAMPLES} : Reply{REPLY_DONE, samples.mean()};
    case COMMAND_PEAK:
        return samples.is_empty() ? Reply{REPLY_NO_SAMPLES} : Reply{REPLY_DONE, samples.peak()};
    default:
        return {REPLY_BAD_COMMAND};
    }
}

Reply serve_command()
{
    while (receive() != SYNC) {
    }
    const uint8_t code = receive();
    const uint8_t number = receive();
    const uint8_t argument = receive();
    if ((code + number + argument + receive()) % 256 != 0) {
        return {REPLY_BAD_SUM};
    }
    Instrument *instrument = Instrument::find(number);
    return instrument ? execute(code, *instrument, argument) : Reply{REPLY_BAD_ARGUMENT};
}

void usart1_handler()
{
    events.post({false, static_cast<uint8_t>(REG(USART1_DR))});
}

struct DeviceVectors {
    void (*handlers[IRQ_USART1 + 1])() = {};

    constexpr DeviceVectors()
    {
        handlers[IRQ_EXTI0] = exti0_handler;
        handlers[IRQ_USART1] = usart1_handler;
    }
};

[[gnu::section(".vectors.device"), gnu::used]] constexpr DeviceVectors device_vectors;

} // namespace

extern "C" void systick_handler()
{
    events.post({true, 0});
}

/* Without a hosted library, main is an ordinary name and would be mangled. */
extern "C" int main()
{
    constexpr uint32_t samples_per_second = 10;
    REG(RCC_AHB1ENR) = RCC_GPIOA | RCC_GPIOB;
    REG(RCC_APB2ENR) |= RCC_USART1;
    REG(USART1_BRR) = CLOCK_HZ / BAUD_RATE;
    REG(USART1_CR1) = USART_ENABLE | USART_RXNEIE;
    REG(NVIC_ISER + IRQ_USART1 / 32 * 4) = 1U << IRQ_USART1 % 32;
    REG(SYST_RVR) = CLOCK_HZ / samples_per_second - 1;
    REG(SYST_CSR) = SYST_RUN_WITH_INTERRUPT;
    for (;;) {
        const Reply reply = serve_command();
        send_frame(reply.code, reply.value >> 8, reply.value);
    }
}
