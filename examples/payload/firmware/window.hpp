/* examples/payload/firmware/window.hpp: the last few samples of an instrument. */
#pragma once
#include <stdint.h>

template <typename Sample, uint32_t Capacity> class Window
{
  public:
    bool is_empty() const
    {
        return count == 0;
    }

    void clear()
    {
        count = next = 0;
    }

    void add(Sample sample)
    {
        samples[next] = sample;
        next = (next + 1) % Capacity;
        count += count < Capacity;
    }

    /* The window must not be empty. */
    Sample mean() const
    {
        const uint32_t total = fold([](uint32_t sum, Sample one) { return sum + one; });
        return static_cast<Sample>(total / count);
    }

    Sample peak() const
    {
        return static_cast<Sample>(
            fold([](uint32_t most, Sample one) { return one > most ? one : most; }));
    }

  private:
    template <typename Combine> uint32_t fold(Combine combine) const
    {
        uint32_t result = 0;
        for (uint32_t i = 0; i < count; i++) {
            result = combine(result, samples[i]);
        }
        return result;
    }

    Sample samples[Capacity]{};
    uint32_t count = 0, next = 0;
};
