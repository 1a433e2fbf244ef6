#include "sim/sweep/capture.h"

void capture_init(Capture *capture, const Timeline *timeline)
{
    *capture = (Capture){timeline, alloc_zeroed(timeline->locations, sizeof(Scratch)), {0}};
}

void capture_free(Capture *capture)
{
    free(capture->scratch);
    ARRAY_FREE(&capture->differences);
}

static inline Difference *find(const Capture *capture, uint32_t location)
{
    const uint32_t place = capture->scratch[location].place;
    return place < capture->differences.count &&
                   capture->differences.items[place].location == location
               ? &capture->differences.items[place]
               : NULL;
}

/* There is room. The first mention of a location brings its value at `from`. */
static inline void suspect(Capture *capture, uint32_t location, uint32_t expected)
{
    if (!find(capture, location)) {
        capture->scratch[location] = (Scratch){expected, (uint32_t)capture->differences.count};
        capture->differences.items[capture->differences.count++] =
            (Difference){.location = location};
    }
}

static void list_suspects(Capture *capture, const Machine *m, uint32_t from, uint32_t to,
                          size_t more)
{
    const Timeline *timeline = capture->timeline;
    const Checkpoint *checkpoint = &timeline->checkpoints.items[to];
    const uint32_t first = timeline->checkpoints.items[from].changes;
    capture->differences.count = 0;
    ARRAY_RESERVE(&capture->differences,
                  CPU_WORDS + m->memory.log.count + (checkpoint->changes - first) + more);
    for (uint32_t eight = 0; eight < CPU_WORDS; eight += 8) {
        if (memcmp(m->state.cpu.word + eight, checkpoint->cpu.word + eight, 8 * sizeof(uint32_t)) ==
            0) {
            continue;
        }
        for (uint32_t index = eight; index < eight + 8; index++) {
            if (m->state.cpu.word[index] != checkpoint->cpu.word[index]) {
                suspect(capture, index, checkpoint->cpu.word[index]);
            }
        }
    }
    ARRAY_EACH (undo, &m->memory.log) {
        suspect(capture, location_of(undo->offset), undo->old);
    }
    for (uint32_t i = first; i < checkpoint->changes; i++) {
        const Change *change = &timeline->changes.items[i];
        suspect(capture, location_of(change->offset), memory_word(&m->memory, change->offset));
        capture->scratch[location_of(change->offset)].expected ^= change->bits;
    }
}

static void keep_differing(Capture *capture, const Machine *m)
{
    size_t kept = 0;
    ARRAY_EACH (difference, &capture->differences) {
        if (!difference->lanes) {
            const uint32_t value = location_get(m, difference->location);
            difference->bytes =
                nonzero_bytes(value ^ capture->scratch[difference->location].expected);
            difference->value = value;
        }
        capture->differences.items[kept] = *difference;
        kept += difference->bytes != 0;
    }
    capture->differences.count = kept;
}

void capture_machine(Capture *capture, const Machine *m, uint32_t from, uint32_t to)
{
    list_suspects(capture, m, from, to, 0);
    keep_differing(capture, m);
}

void capture_lanes(Capture *capture, const Machine *m, uint32_t from, uint32_t to,
                   const Differences *columns, const LaneKernels *kernels, size_t lanes)
{
    list_suspects(capture, m, from, to, columns->count);
    ARRAY_EACH (column, columns) {
        suspect(capture, column->location, location_get(m, column->location));
        Difference *difference = find(capture, column->location);
        difference->lanes = column->lanes;
        difference->bytes = nonzero_bytes(
            kernels->differing(column->lanes, capture->scratch[column->location].expected, lanes));
    }
    keep_differing(capture, m);
}

bool capture_equals(Capture *capture, const Group *group)
{
    if (group->row_count != capture->differences.count) {
        return false;
    }
    for (uint32_t place = 0; place < group->row_count; place++) {
        capture->scratch[capture->differences.items[place].location].place = place;
    }
    for (size_t i = 0; i < group->row_count; i++) {
        const GroupRow *row = group_row(group, i);
        const Difference *difference = find(capture, row->location);
        if (!difference || bytes_mask(difference->bytes) != row->mask ||
            ((difference->value ^ row->values[0]) & row->mask)) {
            return false;
        }
    }
    return true;
}
