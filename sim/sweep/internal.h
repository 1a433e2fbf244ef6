/* sim/sweep/internal.h: what the sweep's files share. */
#pragma once
#include "sim/sweep/agenda.h"
#include "sim/sweep/lanes/pack.h"
#include "sim/sweep/sweep.h"
#include "sim/sweep/wake.h"

typedef struct {
    uint64_t key;
    Group *group;
} Candidate;

/* Between bursts the machine's memory is the reference's at `position`, and its undo log is empty.
 */
struct Sweep {
    const Timeline *timeline;
    bool shares;
    const LaneKernels *kernels;
    Machine machine;
    uint32_t position;  /* a checkpoint */
    int32_t write_lead; /* that the machine was reset with */
    Snapshot fork;

    Lineage lineage;
    Capture capture;
    Waker waker;
    Agenda agenda;
    ColumnPool pool;
    Pack *pack; /* NULL without lanes */
    ARRAY(Candidate) candidates;
    EngineWork work;
};

/* Runs that have woken this often are likely to go on doing so, and so are worth lanes. */
enum { VETERAN_WAKES = 2 };

/* burst.c. Each runs the machine until its runs have ended or sleep, and leaves it changed. */
void burst_alone(Sweep *sweep, uint32_t node, Pace pace);
/* The pack has been boarded. */
void burst_pack(Sweep *sweep, Pace pace);

/* rouse.c. Sets the machine to the reference at `position`, but for a lead in writes. */
void sweep_reset_machine(Sweep *sweep, int32_t write_lead);
/* Gives a burst to each group that wakes at `position`. */
void sweep_rouse(Sweep *sweep);
