/* host/explore/input.h: what the search varies, and the ways in which it does. */
#pragma once
#include "base/array.h"
#include "base/random.h"

/* A stream is named by its MMIO address. These two are no MMIO: they lie in the NVIC. */
#define STREAM_IRQ 0xe000e100U
#define STREAM_PREEMPT 0xe000e200U

typedef struct {
    uint32_t stream, value;
    uint32_t rival; /* a register at the next branch: perhaps what the value was compared with */
} Draw;

/* All streams, interleaved as a run drew from them. Only the order within a stream decides the next
 * run, so a change to one register's values does not shift another's. */
typedef ARRAY(Draw) Input;

/* A value of the kinds that firmware tests for: a boundary, a bit, a byte, a letter, or any. */
uint32_t input_any_value(Random *random);

/* Makes a few changes, which may copy from the donor. About half are close to the draw `focus`. */
void input_mutate(Input *input, size_t focus, const Input *donor, Random *random);
