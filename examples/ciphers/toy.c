/* A two-byte toy after the one that FaultMeter's section 4 describes: key addition, a sum of the
 * halves, a doubling behind a branch, and a swap. It is no secure cipher. */
#include <stdint.h>

void toy_encrypt(uint8_t *out, const uint8_t *in, const uint8_t *key);

static uint8_t sum_halves(uint8_t s0, uint8_t s1)
{
    return s0 ^ s1;
}

void toy_encrypt(uint8_t *out, const uint8_t *in, const uint8_t *key)
{
    uint8_t s0 = in[0] ^ key[0];
    uint8_t s1 = in[1] ^ key[1];
    uint8_t a = sum_halves(s0, s1);
    const uint8_t b = a & 0x80;
    a = (uint8_t)(a << 1);
    if (b) {
        a ^= 0x1b;
    }
    s0 ^= a;
    out[0] = s1;
    out[1] = s0;
}
