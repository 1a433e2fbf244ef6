/* tests/support/lanes_sixteen.h: the kernels' source at AVX-512's width, built for any processor.
 */
#pragma once
#include "kernels/lanes.h"

extern const LaneKernels lanes_sixteen;
