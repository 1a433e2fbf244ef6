#define LANE_WIDTH 16
#define LANE_TABLE lanes_avx512
#define LANE_NAME "AVX-512"
#include "kernels/lanes_body.h"
