#define PROPAGATE_TILE propagate_tile
#include "kernels/propagate_body.h"
