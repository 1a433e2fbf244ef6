/* kernels/lanes_tables.h: the kernels for each instruction set. Use lane_kernels to get them. */
#pragma once
#include "kernels/lanes.h"

extern const LaneKernels lanes_portable, lanes_avx2, lanes_avx512;
