/* sim/sweep/agenda.h: the sleeping groups, by the checkpoint at which they wake. Those of one lane
 * can also be found by their state. One thread uses one Agenda. */
#pragma once
#include "sim/sweep/capture.h"

typedef struct {
    Group **sleepers;   /* by checkpoint */
    uint64_t *occupied; /* a bit for each */
    uint32_t checkpoints;
    Group **twins; /* by hash */
    size_t twin_count, twin_capacity;
} Agenda;

void agenda_init(Agenda *agenda, uint32_t checkpoints);
/* It must be empty. */
void agenda_free(Agenda *agenda);

/* Of the captured differences, in any order. Never 0. */
uint32_t agenda_hash(const Capture *capture, uint32_t due, uint64_t kind);
/* A sleeper in the captured state, or NULL. */
Group *agenda_find_twin(const Agenda *agenda, Capture *capture, uint32_t hash, uint32_t due,
                        uint64_t kind);

/* Takes the group. It can be found as a twin if it has a hash. */
void agenda_add(Agenda *agenda, Group *group, uint32_t wake);
/* The first checkpoint in the range that has sleepers, or `until`. */
uint32_t agenda_next(const Agenda *agenda, uint32_t from, uint32_t until);
/* Gives up that checkpoint's groups, linked by `next`. */
Group *agenda_take(Agenda *agenda, uint32_t checkpoint);
