/* Encrypts the vector of FIPS-197 appendix C.1 into `output`, then stops at `done`. */
#include "aes128.h"

static const uint8_t key[AES_BLOCK] = {0x00, 0x01, 0x02, 0x03, 0x04, 0x05, 0x06, 0x07,
                                       0x08, 0x09, 0x0a, 0x0b, 0x0c, 0x0d, 0x0e, 0x0f};
static const uint8_t plaintext[AES_BLOCK] = {0x00, 0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77,
                                             0x88, 0x99, 0xaa, 0xbb, 0xcc, 0xdd, 0xee, 0xff};

uint8_t output[AES_BLOCK];

__attribute__((noinline)) _Noreturn void done(void);

void done(void)
{
    for (;;) {
        __asm__ volatile("wfi");
    }
}

int main(void)
{
    aes128_encrypt(output, plaintext, key);
    done();
}
