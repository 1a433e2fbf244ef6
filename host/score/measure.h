/* host/score/measure.h: injects faults into a compiled function, and judges what comes out. */
#pragma once
#include "host/campaign/probe.h"
#include "host/score/assessment.h"

/* Runs the compiled function, which must give what its IR gave. settings needs only its models and
 * its sample. The caller frees the probe either way. */
bool measure_probe(const Assessment *assessment, ProbeSettings settings, Probe *probe, Error *err);

/* Fills the measurement, and each instruction's flips. Under --sensitive it needs the prediction.
 */
bool measure_exploitability(Assessment *assessment, Error *err);
