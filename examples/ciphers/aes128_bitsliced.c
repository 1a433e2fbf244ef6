/* AES-128 (FIPS-197) with no table and no branch on a secret. Plane b holds bit b of all sixteen
 * bytes, the one in row r and column c at place 4r + c. */
#include "aes128.h"

enum { ROUNDS = 10, PLANES = 8 };

typedef uint16_t Plane;

static int place_of(int byte)
{
    return 4 * (byte % 4) + byte / 4;
}

static void slice(Plane *planes, const uint8_t *bytes)
{
    for (int bit = 0; bit < PLANES; bit++) {
        unsigned plane = 0;
        for (int byte = 0; byte < AES_BLOCK; byte++) {
            plane |= (bytes[byte] >> bit & 1U) << place_of(byte);
        }
        planes[bit] = (Plane)plane;
    }
}

static void unslice(uint8_t *bytes, const Plane *planes)
{
    for (int byte = 0; byte < AES_BLOCK; byte++) {
        unsigned value = 0;
        for (int bit = 0; bit < PLANES; bit++) {
            value |= (planes[bit] >> place_of(byte) & 1U) << bit;
        }
        bytes[byte] = (uint8_t)value;
    }
}

/* In GF(16), with w^4 = w + 1. */
static void multiply(Plane *to, const Plane *a, const Plane *b)
{
    const Plane a03 = a[0] ^ a[3], a23 = a[2] ^ a[3], a12 = a[1] ^ a[2];
    to[0] = (a[0] & b[0]) ^ (a[3] & b[1]) ^ (a[2] & b[2]) ^ (a[1] & b[3]);
    to[1] = (a[1] & b[0]) ^ (a03 & b[1]) ^ (a23 & b[2]) ^ (a12 & b[3]);
    to[2] = (a[2] & b[0]) ^ (a[1] & b[1]) ^ (a03 & b[2]) ^ (a23 & b[3]);
    to[3] = (a[3] & b[0]) ^ (a[2] & b[1]) ^ (a[1] & b[2]) ^ (a03 & b[3]);
}

static void square(Plane *to, const Plane *a)
{
    to[0] = a[0] ^ a[2];
    to[1] = a[2];
    to[2] = a[1] ^ a[3];
    to[3] = a[3];
}

/* The 14th power. */
static void invert(Plane *to, const Plane *a)
{
    Plane second[4], fourth[4], sixth[4], eighth[4];
    square(second, a);
    square(fourth, second);
    square(eighth, fourth);
    multiply(sixth, second, fourth);
    multiply(to, sixth, eighth);
}

/* Writes a byte as high * y + low over GF(16), with w = 0x5d, y = 0x1f and y^2 = y + 14. Its
 * inverse is then (high * y + high + low) / norm, with norm = 14 * high^2 + (high + low) * low. */
static void sub_bytes(Plane *to, const Plane *x)
{
    const Plane low[4] = {x[0] ^ x[1] ^ x[6], x[2] ^ x[3] ^ x[6] ^ x[7], x[2] ^ x[4] ^ x[7],
                          x[1] ^ x[2] ^ x[6] ^ x[7]};
    const Plane high[4] = {x[1] ^ x[2] ^ x[3] ^ x[5] ^ x[7], x[1] ^ x[4] ^ x[5] ^ x[6], x[2] ^ x[3],
                           x[5] ^ x[7]};
    const Plane sum[4] = {high[0] ^ low[0], high[1] ^ low[1], high[2] ^ low[2], high[3] ^ low[3]};
    Plane norm[4], divisor[4], v[PLANES];
    multiply(norm, sum, low);
    norm[0] ^= high[1] ^ high[2];
    norm[1] ^= high[0];
    norm[2] ^= high[0] ^ high[1] ^ high[3];
    norm[3] ^= high[0] ^ high[1];
    invert(divisor, norm);
    multiply(v, sum, divisor);
    multiply(v + 4, high, divisor);
    /* Back to the standard's basis, and its affine map. */
    to[0] = (Plane) ~(v[0] ^ v[1] ^ v[5] ^ v[6]);
    to[1] = (Plane) ~(v[0] ^ v[7]);
    to[2] = v[0] ^ v[1] ^ v[2] ^ v[4] ^ v[5];
    to[3] = v[0] ^ v[1];
    to[4] = v[0] ^ v[2] ^ v[3] ^ v[4] ^ v[7];
    to[5] = (Plane) ~(v[1] ^ v[2] ^ v[3] ^ v[7]);
    to[6] = (Plane) ~(v[4] ^ v[5] ^ v[7]);
    to[7] = v[1] ^ v[2] ^ v[7];
}

static void shift_rows(Plane *state)
{
    for (int bit = 0; bit < PLANES; bit++) {
        const unsigned p = state[bit];
        state[bit] =
            (Plane)((p & 0x000f) | (p & 0x00e0) >> 1 | (p & 0x0010) << 3 | (p & 0x0c00) >> 2 |
                    (p & 0x0300) << 2 | (p & 0x8000) >> 3 | (p & 0x7000) << 1);
    }
}

static Plane rows_up(unsigned plane, int rows)
{
    return (Plane)(plane >> 4 * rows | plane << (16 - 4 * rows));
}

static void mix_columns(Plane *state)
{
    const Plane top = state[7] ^ rows_up(state[7], 1);
    Plane carried = 0;
    for (int bit = 0; bit < PLANES; bit++) {
        const Plane below = rows_up(state[bit], 1);
        const Plane pair = state[bit] ^ below;
        state[bit] = carried ^ (0x1b >> bit & 1 ? top : 0) ^ below ^ rows_up(pair, 2);
        carried = pair;
    }
}

static void next_round_key(Plane *key, unsigned round_constant)
{
    Plane substituted[PLANES];
    sub_bytes(substituted, key);
    for (int bit = 0; bit < PLANES; bit++) {
        unsigned plane =
            key[bit] ^ (rows_up(substituted[bit], 1) >> 3 & 0x1111U) ^ (round_constant >> bit & 1);
        plane ^= plane << 1 & 0xeeee;
        key[bit] = (Plane)(plane ^ (plane << 2 & 0xcccc));
    }
}

static void add_round_key(Plane *to, const Plane *from, const Plane *key)
{
    for (int bit = 0; bit < PLANES; bit++) {
        to[bit] = from[bit] ^ key[bit];
    }
}

void aes128_encrypt(uint8_t *out, const uint8_t *in, const uint8_t *key)
{
    Plane state[PLANES], round_key[PLANES], work[PLANES];
    slice(work, in);
    slice(round_key, key);
    add_round_key(state, work, round_key);
    unsigned round_constant = 1;
    for (int round = 1; round <= ROUNDS; round++) {
        sub_bytes(work, state);
        shift_rows(work);
        if (round < ROUNDS) {
            mix_columns(work);
        }
        next_round_key(round_key, round_constant);
        round_constant = round_constant << 1 ^ (round_constant >> 7) * 0x11b;
        add_round_key(state, work, round_key);
    }
    unslice(out, state);
}
