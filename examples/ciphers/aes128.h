/* examples/ciphers/aes128.h: encrypts one block, expanding the key on each call. */
#pragma once
#include <stdint.h>

enum { AES_BLOCK = 16 };

void aes128_encrypt(uint8_t *out, const uint8_t *in, const uint8_t *key);
