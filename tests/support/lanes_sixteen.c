#include "tests/support/lanes_sixteen.h"

#define LANE_WIDTH 16
#define LANE_TABLE lanes_sixteen
#define LANE_NAME "sixteen lanes"
#include "kernels/lanes_body.h"
