/* The plain C kernel once more; the build gives its name and its flags. */
#include "kernels/propagate_body.h"
