/* The instruments. Their constructors switch on their peripherals' clocks, before main. */
#include "drivers.hpp"

#include "examples/common/stm32f4.h"
#include "instrument.hpp"
#include "mailbox.hpp"

/* Its setting n averages 2^n conversions. */
template <uint32_t Channel> class AnalogSensor final : public Instrument
{
  public:
    explicit AnalogSensor(uint8_t own_number) : Instrument(own_number)
    {
        REG(RCC_APB2ENR) |= RCC_ADC1;
    }

  private:
    void start() override
    {
        REG(ADC1_CR2) = ADC_ON;
    }

    void apply(uint8_t setting) override
    {
        shift = setting;
    }

    uint16_t measure() override
    {
        REG(ADC1_SQR3) = Channel;
        uint32_t sum = 0;
        for (uint32_t i = 0; i < 1U << shift; i++) {
            REG(ADC1_CR2) = ADC_ON | ADC_START;
            while (!(REG(ADC1_SR) & ADC_EOC)) {
            }
            sum += REG(ADC1_DR);
        }
        return static_cast<uint16_t>(sum >> shift);
    }

    uint8_t shift = 0;
};

/* Its setting is the range. */
class Magnetometer final : public Instrument
{
  public:
    Magnetometer() : Instrument(MAGNETOMETER)
    {
        REG(RCC_APB2ENR) |= RCC_SPI1;
    }

  private:
    static uint8_t exchange(uint32_t byte)
    {
        REG(SPI1_DR) = byte;
        while (!(REG(SPI1_SR) & SPI_RXNE)) {
        }
        return static_cast<uint8_t>(REG(SPI1_DR));
    }

    void start() override
    {
        constexpr uint32_t enabled_as_master = 1 << 6 | 1 << 2;
        REG(SPI1_CR1) = enabled_as_master;
    }

    void apply(uint8_t setting) override
    {
        exchange(MAGNETOMETER_SET_RANGE | setting);
    }

    uint16_t measure() override
    {
        const uint8_t high = exchange(MAGNETOMETER_GET_HIGH);
        return static_cast<uint16_t>(high << 8 | exchange(MAGNETOMETER_GET_LOW));
    }
};

/* Counts pulses between samples. Its setting is the comparator's threshold, made by PWM. */
class ParticleCounter final : public Instrument
{
  public:
    ParticleCounter() : Instrument(PARTICLE_COUNTER)
    {
        REG(RCC_APB2ENR) |= RCC_TIM1;
    }

    void count_pulse()
    {
        REG(EXTI_PR) = PARTICLE_LINE;
        pulses++;
    }

  private:
    void start() override
    {
        measure();
        REG(EXTI_RTSR) = PARTICLE_LINE;
        REG(EXTI_IMR) = PARTICLE_LINE;
        REG(NVIC_ISER) = 1U << IRQ_EXTI0;
    }

    void apply(uint8_t setting) override
    {
        REG(TIM1_CCR1) = (setting + 1U) * THRESHOLD_STEP;
    }

    uint16_t measure() override
    {
        const InterruptsOff guard;
        const uint16_t counted = pulses;
        pulses = 0;
        return counted;
    }

    uint16_t pulses = 0;
};

AnalogSensor<ADC_THERMOMETER> thermometer(THERMOMETER);
AnalogSensor<ADC_PHOTODIODE> photodiode(PHOTODIODE);
Magnetometer magnetometer;
ParticleCounter particle_counter;

void exti0_handler()
{
    particle_counter.count_pulse();
}
