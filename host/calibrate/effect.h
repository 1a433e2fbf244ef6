/* host/calibrate/effect.h: classifies one fault by the result of the instruction that it hits. */
#pragma once
#include "host/calibrate/subject.h"
#include "host/calibrate/table.h"

/* An instruction, with its subject's saved state just before it. */
typedef struct {
    Subject *subject;
    const Target *target;
    StepInfo info;
    Aftermath clean;
} Trial;

/* Saves the subject's state, and runs the instruction without a fault. */
void trial_begin(Trial *trial, Subject *subject, const Target *target);
FaultEffect trial_inject(const Trial *trial, Flip flip);
/* Leaves the subject after the clean instruction. */
void trial_end(const Trial *trial);
