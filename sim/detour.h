/* sim/detour.h: the bus's slow way to memory, for aliases, the bit band, and pages with a DMA
 * buffer. Those pages have no permission that a fast path looks for. */
#pragma once
#include "sim/machine.h"

/* As bus_read and bus_write. They fault unless memory lies behind every byte. */
bool detour_read(Machine *m, uint32_t address, uint32_t size, uint32_t *value);
bool detour_write(Machine *m, uint32_t address, uint32_t size, uint32_t value);

/* How many loads of memory, each a site, a read of this word would make, by any way. */
uint32_t detour_count_loads(const Machine *m, uint32_t address);
