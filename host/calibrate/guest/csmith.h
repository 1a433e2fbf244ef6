/* Stands in for Csmith's csmith.h, which needs a C library. */
#include <float.h>
#include <limits.h>
#include <stdint.h>

#define STATIC static inline __attribute__((always_inline))
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define FUNC_NAME(name) (safe_##name)
#define assert(condition)
#define platform_main_begin()
#define platform_main_end(checksum, verbose)

float fabsf(float), ldexpf(float, int);
double fabs(double), ldexp(double, int);

#include "/usr/include/csmith/safe_math.h"

/* A compiler that sees every use of the variables folds most of the program away. */
#define static
