#include "instrument.hpp"

#include "examples/common/stm32f4.h"

Instrument::Instrument(uint8_t own_number) : next(first), number(own_number)
{
    first = this;
}

Instrument *Instrument::find(uint8_t number)
{
    Instrument *instrument = first;
    while (instrument && instrument->number != number) {
        instrument = instrument->next;
    }
    return instrument;
}

void Instrument::sample_all()
{
    for (Instrument *instrument = first; instrument; instrument = instrument->next) {
        if (instrument->is_on) {
            instrument->window.add(instrument->measure());
        }
    }
}

void Instrument::set_power(bool on)
{
    const uint32_t pin = 1U << number;
    REG(GPIOB_ODR) = (REG(GPIOB_ODR) & ~pin) | (on ? pin : 0);
    is_on = on;
    window.clear();
    if (on) {
        start();
        apply(0);
    }
}

bool Instrument::configure(uint8_t setting)
{
    if (!is_on || setting >= SETTING_COUNT) {
        return false;
    }
    apply(setting);
    return true;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the compiler chooses this name. */
extern "C" void __cxa_pure_virtual()
{
    REG(SCB_AIRCR) = AIRCR_RESET_REQUEST;
    for (;;) {
    }
}
