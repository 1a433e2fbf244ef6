/* sim/engine.h: runs flips against one reference. One thread uses one Engine; the reference and the
 * timeline must outlive it. */
#pragma once
#include "sim/reference.h"

typedef enum {
    ENGINE_UNICORN, /* restore, flip, run on: the reference and the baseline */
    ENGINE_PLAIN,   /* the same on our interpreter, one general step at a time */
    ENGINE_QUICK,   /* the same with the quick loop */
    ENGINE_KINDS
} EngineKind;

typedef struct {
    uint32_t step;
    Flip flip;
} Site;

typedef struct Engine Engine;

Engine *engine_new(const Reference *reference, EngineKind kind);
void engine_free(Engine *engine); /* accepts NULL */

/* The sites are in step order. Fails only on a defect of ours or of Unicorn's. */
bool engine_run(Engine *engine, const Site *sites, size_t count, Outcome *outcomes, Error *err);

/* The instructions that it has run. */
uint64_t engine_steps(const Engine *engine);
