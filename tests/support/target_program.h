/* tests/support/target_program.h: a program for one of the six targets other than Cortex-M, with
 * its reference run. Anything that goes wrong fails the test. */
#pragma once
#include "host/campaign/plan.h"

typedef struct {
    Plan plan;
    Reference reference;
} TargetProgram;

/* Builds source text, whose file name tells C from assembly, with `main` as the entry point. The
 * code is at `base`, and the data 0x2000 above. The path that it returns lives until exit. */
const char *target_program_build(const Target *target, const char *name, const char *text,
                                 uint64_t base);

/* It ends at `done`, with its result in `output`. */
TargetProgram *target_program_load(const char *path, Limits limits);
void target_program_free(TargetProgram *program); /* accepts NULL */
