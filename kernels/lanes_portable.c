#define LANE_WIDTH 4
#define LANE_TABLE lanes_portable
#define LANE_NAME "portable"
#include "kernels/lanes_body.h"
