/* host/score/predict.h: C3 and the SuccessScore: FaultMeter's algorithm 1, for all instructions in
 * one pass. */
#pragma once
#include "host/score/activation.h"
#include "host/score/solver.h"
#include "host/score/trace.h"

/* Fills the propagation and the scores of each instruction, and the paths. */
bool predict_scores(Scores *scores, const Trace *trace, const bool *vulnerable,
                    const Activation *activation, const Solver *solver, Error *err);
