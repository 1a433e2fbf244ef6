#define LANE_WIDTH 8
#define LANE_TABLE lanes_avx2
#define LANE_NAME "AVX2"
#include "kernels/lanes_body.h"
