/* examples/payload/firmware/instrument.hpp: what all drivers share. Making one registers it. */
#pragma once
#include "examples/payload/protocol.h"
#include "window.hpp"

class Instrument
{
  public:
    using Samples = Window<uint16_t, WINDOW_SIZE>;

    /* nullptr if there is none. */
    static Instrument *find(uint8_t number);
    /* Takes a sample from each instrument that is on. */
    static void sample_all();

    void set_power(bool on);
    bool configure(uint8_t setting);

    const Samples &samples() const
    {
        return window;
    }

  protected:
    explicit Instrument(uint8_t own_number);
    ~Instrument() = default;

  private:
    virtual void start() = 0;
    virtual void apply(uint8_t setting) = 0;
    virtual uint16_t measure() = 0;

    static inline Instrument *first = nullptr;

    Instrument *const next;
    const uint8_t number;
    bool is_on = false;
    Samples window;
};
