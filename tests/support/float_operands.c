#include "tests/support/float_operands.h"
#include "base/array.h"

static const struct {
    int fraction_bits, exponent_bits;
} layouts[] = {{10, 5}, {23, 8}, {52, 11}};

static uint64_t low_bits(int count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static int width_of(FloatFormat format)
{
    return 16 << format;
}

static uint64_t random_sign(Random *random, FloatFormat format)
{
    return random_below(random, 2) << (width_of(format) - 1);
}

uint64_t random_pattern(Random *random, int width)
{
    const uint64_t run = low_bits((int)random_below(random, width + 1));
    const uint64_t other_run = low_bits((int)random_below(random, width + 1));
    const uint64_t noise = random_next(random);
    const uint64_t patterns[] = {0,
                                 UINT64_MAX,
                                 run,
                                 ~run,
                                 run + 1,
                                 run ^ other_run,
                                 (run + 1) | (other_run + 1),
                                 noise & run,
                                 noise & ~run,
                                 noise | run,
                                 noise,
                                 noise};
    return patterns[random_below(random, COUNT_OF(patterns))] & low_bits(width);
}

uint64_t random_float(Random *random, FloatFormat format)
{
    const int fraction_bits = layouts[format].fraction_bits;
    const int exponent_bits = layouts[format].exponent_bits;
    const int bias = (int)low_bits(exponent_bits - 1);
    const int centres[] = {-bias, bias + 1, 0,   0,   0,   bias / 2, -bias / 2, fraction_bits,
                           15,    31,       -14, -24, 127, -126,     -149};
    const int spreads[] = {0, 1, 2, 30, bias};
    const int spread = spreads[random_below(random, COUNT_OF(spreads))];
    int exponent = bias + centres[random_below(random, COUNT_OF(centres))];
    exponent += (int)random_below(random, 2 * spread + 1) - spread;
    const uint64_t biased = MIN_OF(MAX_OF(exponent, 0), 2 * bias + 1);
    const uint64_t sign = random_sign(random, format);
    return sign | biased << fraction_bits | random_pattern(random, fraction_bits);
}

uint64_t random_neighbour(Random *random, FloatFormat format, uint64_t x)
{
    const uint64_t sign = random_sign(random, format);
    return ((x ^ sign) + random_below(random, 5) - 2) & low_bits(width_of(format));
}
