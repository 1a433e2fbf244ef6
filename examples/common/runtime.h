/* examples/common/runtime.h: the little of a C library that the firmware needs. */
#pragma once
#include <stddef.h>

void *memcpy(void *restrict to, const void *restrict from, size_t size);
