/* host/score/solver.h: evaluates graphs on the chosen OpenCL device, or in plain C.
 * One thread at a time may use a Solver. */
#pragma once
#include "host/opencl/device.h"
#include "host/score/graph.h"

typedef struct {
    Device *device; /* NULL for plain C */
    char name[220];
    int threads; /* for plain C */
} Solver;

/* choice is a number from `flipmeter devices`, gpu, cpu, a part of a name, or none for plain C.
 * With NULL it takes the first device that passes the self-test, and else notes that it uses C. */
bool solver_open(Solver *solver, const char *choice, int threads, Error *err);
/* Builds the kernel, and compares it with plain C on a small graph. */
bool solver_open_device(Solver *solver, const DeviceInfo *info, Error *err);
void solver_close(Solver *solver);

/* The factors and results of one tile follow those of another. */
bool solver_run(const Solver *solver, const Propagation *propagation, const Tile *factors,
                uint32_t tiles, Tile *results, Error *err);
void solver_run_in_c(PropagateTile *kernel, int threads, const Propagation *propagation,
                     const Tile *factors, uint32_t tiles, Tile *results);
