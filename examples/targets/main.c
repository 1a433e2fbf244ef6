/* Encrypts the vector of FIPS-197 appendix C.1 into `output`. Start-up then stops at `done`. */
#include "../ciphers/aes128.h"

uint8_t output[AES_BLOCK];

int main(void)
{
    static const uint8_t key[AES_BLOCK] =
        "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f";
    static const uint8_t plaintext[AES_BLOCK] =
        "\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff";
    aes128_encrypt(output, plaintext, key);
    return 0;
}
