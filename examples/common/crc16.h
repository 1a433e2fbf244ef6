/* examples/common/crc16.h: the CCSDS CRC (polynomial 0x1021, from 0xffff). Builds for the host too.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { CRC_SIZE = 2 };

/* Gives 0 for bytes that end with their own CRC, high byte first. */
uint16_t crc16(const uint8_t *bytes, size_t size);
