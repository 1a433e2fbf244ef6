/* sim/sweep/group.h: faulty runs at one point of their way, kept as their differences from another
 * state. Each run is a lane; most groups have one. */
#pragma once
#include "sim/machine.h"

/* A location is a word of the state: a word of the Cpu or, after those, of the memory arena.
 * A set of its bytes has a bit for each. */
enum { ALL_BYTES = 15, STATUS_Q_AND_GE = 3 };

static inline uint32_t location_of(uint32_t offset)
{
    return CPU_WORDS + offset / 4;
}

static inline uint32_t location_offset(uint32_t location)
{
    return (location - CPU_WORDS) * 4;
}

static inline uint32_t location_get(const Machine *m, uint32_t location)
{
    return location < CPU_WORDS ? m->state.cpu.word[location]
                                : memory_word(&m->memory, location_offset(location));
}

/* Sets the bits of the mask. Memory is logged. */
static inline void location_set(Machine *m, uint32_t location, uint32_t mask, uint32_t value)
{
    if (location < CPU_WORDS) {
        m->state.cpu.word[location] = (m->state.cpu.word[location] & ~mask) | (value & mask);
    } else {
        memory_store_bits(&m->memory, location_offset(location), mask, value);
    }
}

static inline uint32_t bytes_mask(uint32_t bytes)
{
    return (bytes * 0x00204081U & 0x01010101U) * 0xff;
}

static inline uint32_t nonzero_bytes(uint32_t word)
{
    const uint32_t tops = (((word & 0x7f7f7f7fU) + 0x7f7f7f7fU) | word) & 0x80808080U;
    return (tops >> 7) * 0x01020408U >> 24;
}

typedef struct {
    uint32_t location, bytes;
    uint32_t value;        /* in every lane, unless */
    uint32_t event;        /* for wake.c */
    const uint32_t *lanes; /* this is not NULL */
} Difference;

typedef ARRAY(Difference) Differences;

/* How a group's next stretch of running is planned. It changes no outcome. */
typedef struct {
    uint16_t stride; /* it stops at a checkpoint that is a multiple of this power of two */
    uint16_t wakes;  /* since it last met a twin */
} Pace;

typedef struct Group Group;
struct Group {
    Group *next, *next_twin; /* for agenda.c */
    uint32_t hash;
    uint32_t due;       /* the checkpoint whose interval first reads a difference */
    int32_t write_lead; /* its count of MMIO writes, less the reference's */
    uint32_t lanes, row_count;
    Pace pace;
    uint32_t nodes[]; /* of the lineage, by lane; then the rows */
};

typedef struct {
    uint32_t location, mask;
    uint32_t values[]; /* by lane; the bits outside the mask mean nothing */
} GroupRow;

static inline GroupRow *group_row(const Group *group, size_t row)
{
    return (GroupRow *)(group->nodes + group->lanes + row * (2 + (size_t)group->lanes));
}

/* Of the chosen lanes, in rising order. Free it with free. */
Group *group_new(const Differences *differences, const uint32_t *nodes, const uint32_t *chosen,
                 uint32_t chosen_count);
void group_apply_lane(const Group *group, uint32_t lane, Machine *m);
