#include "sim/sweep/group.h"

static void copy_chosen(uint32_t *to, const uint32_t *from, const uint32_t *chosen, uint32_t count)
{
    /* The lanes before the first gap stay where they are. */
    uint32_t unmoved = 0;
    for (uint32_t stride = 128; stride; stride /= 2) {
        unmoved += unmoved + stride <= count && chosen[unmoved + stride - 1] == unmoved + stride - 1
                       ? stride
                       : 0;
    }
    memcpy(to, from, unmoved * sizeof *to);
    for (uint32_t lane = unmoved; lane < count; lane++) {
        to[lane] = from[chosen[lane]];
    }
}

Group *group_new(const Differences *differences, const uint32_t *nodes, const uint32_t *chosen,
                 uint32_t chosen_count)
{
    const size_t words = chosen_count + differences->count * (2 + (size_t)chosen_count);
    Group *group = alloc_resize(NULL, 1, sizeof *group + words * sizeof(uint32_t));
    *group = (Group){.lanes = chosen_count, .row_count = (uint32_t)differences->count};
    for (uint32_t lane = 0; lane < chosen_count; lane++) {
        group->nodes[lane] = nodes[chosen[lane]];
    }
    for (size_t i = 0; i < differences->count; i++) {
        const Difference *difference = &differences->items[i];
        GroupRow *row = group_row(group, i);
        row->location = difference->location;
        row->mask = bytes_mask(difference->bytes);
        if (difference->lanes) {
            copy_chosen(row->values, difference->lanes, chosen, chosen_count);
        }
        for (uint32_t lane = 0; !difference->lanes && lane < chosen_count; lane++) {
            row->values[lane] = difference->value;
        }
    }
    return group;
}

void group_apply_lane(const Group *group, uint32_t lane, Machine *m)
{
    for (size_t i = 0; i < group->row_count; i++) {
        const GroupRow *row = group_row(group, i);
        location_set(m, row->location, row->mask, row->values[lane]);
    }
}
