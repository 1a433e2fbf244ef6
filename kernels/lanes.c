#include "kernels/lanes_tables.h"

const LaneKernels *lane_kernels(LaneWidth widest)
{
#ifdef __x86_64__
    if (widest >= LANES_AVX512 && __builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512dq")) {
        return &lanes_avx512;
    }
    if (widest >= LANES_AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return &lanes_avx2;
    }
#endif
    (void)widest;
    return &lanes_portable;
}
