/* Lanes come into a pack, and leave it at its end. */
#include "sim/judge.h"
#include "sim/sweep/lanes/internal.h"

/* Each lane pays for every column, so a crowd of unlike ones starts another pack. */
enum { MOST_BOARDING_COLUMNS = 512, TWIN_SLOTS = 4 * PACK_LANES };

Pack *pack_new(Machine *m, Lineage *lineage, const LaneKernels *kernels)
{
    const uint32_t locations = location_of(m->memory.size);
    Pack *pack = alloc_aligned(alignof(Pack), sizeof *pack);
    *pack = (Pack){
        .m = m,
        .lineage = lineage,
        .kernels = kernels,
        .column_at = alloc_zeroed(locations, sizeof(Column *)),
        .is_listed = alloc_zeroed(locations, sizeof(bool)),
        .page_columns = alloc_zeroed(m->memory.size / MAP_PAGE, sizeof(uint32_t)),
    };
    return pack;
}

void pack_free(Pack *pack)
{
    if (!pack) {
        return;
    }
    ARRAY_EACH (column, &pack->columns) {
        free(*column);
    }
    ARRAY_FREE(&pack->columns);
    ARRAY_FREE(&pack->temporaries);
    ARRAY_FREE(&pack->listed);
    ARRAY_FREE(&pack->splits);
    ARRAY_FREE(&pack->sealed);
    free(pack->column_at);
    free(pack->is_listed);
    free(pack->page_columns);
    free(pack);
}

static uint32_t *boarding_column(Pack *pack, uint32_t location)
{
    if (!pack->column_at[location]) {
        Column *column = column_new(pack);
        pack->kernels->binary[LANE_OR](column->lanes,
                                       (LaneOperand){NULL, location_get(pack->m, location)},
                                       (LaneOperand){NULL, 0}, PACK_LANES);
        column_assign(pack, location, column);
    }
    return pack->column_at[location]->lanes;
}

bool pack_board(Pack *pack, const Group *group)
{
    if (pack->width &&
        (pack->width + group->lanes > PACK_LANES || pack->listed.count > MOST_BOARDING_COLUMNS)) {
        return false;
    }
    for (size_t i = 0; i < group->row_count; i++) {
        const GroupRow *row = group_row(group, i);
        uint32_t *lanes = boarding_column(pack, row->location) + pack->width;
        if (row->mask == UINT32_MAX && group->lanes > 1) {
            memcpy(lanes, row->values, group->lanes * sizeof *lanes);
            continue;
        }
        const uint32_t kept = *lanes & ~row->mask;
        for (uint32_t lane = 0; lane < group->lanes; lane++) {
            lanes[lane] = kept | (row->values[lane] & row->mask);
        }
    }
    memcpy(pack->nodes + pack->width, group->nodes, group->lanes * sizeof(uint32_t));
    pack->width += group->lanes;
    return true;
}

/* Fills the spare lanes, and gives a column that turns out to be uniform to the machine. */
static void tidy_boarded(Pack *pack, uint32_t location, uint32_t lanes)
{
    Column *column = pack->column_at[location];
    for (uint32_t lane = lanes; lane < pack->width; lane++) {
        column->lanes[lane] = column->lanes[0];
    }
    if (column->lanes[lanes - 1] == column->lanes[0] &&
        !pack->kernels->differing(column->lanes, column->lanes[0], pack->width)) {
        location_set(pack->m, location, UINT32_MAX, column->lanes[0]);
        column_assign(pack, location, NULL);
    }
}

static void unpack_flags(Pack *pack)
{
    Column *packed = pack->column_at[REG_FLAGS];
    for (uint32_t index = REG_N; packed && index <= REG_V; index++) {
        flag_assign(pack, index, FROM_BIT, varied(packed), uniform(8 * (index - REG_N)));
    }
    column_assign(pack, REG_FLAGS, NULL);
}

bool pack_depart(Pack *pack, const Split *split)
{
    const uint32_t lanes = pack->width;
    uint32_t common_flags = FLAG_ALL;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        common_flags &= pack->lineage->items[pack->nodes[lane]].outcome.flags;
    }
    pack->m->state.outcome = outcome_so_far(pack->m->state.outcome.flags | common_flags);
    while (pack->width % LANE_BLOCK) {
        pack->nodes[pack->width++] = NO_NODE;
    }
    for (uint64_t set = pack->varying; set; set &= set - 1) {
        tidy_boarded(pack, (uint32_t)__builtin_ctzll(set), lanes);
    }
    ARRAY_EACH (location, &pack->listed) {
        tidy_boarded(pack, *location, lanes);
    }
    unpack_flags(pack);
    column_drop_temporaries(pack);
    pack->calm_steps = 0;
    pack->ending = split && split->in_step ? &split->insn : NULL;
    /* The machine reads its system registers unannounced. */
    for (uint32_t word = 0; pack->page_columns[0] && word < SYSTEM_WORDS; word++) {
        if (!agree_on_location(pack, location_of(4 * word))) {
            return false;
        }
    }
    return !pack->ending || lanes_end_step(pack, pack->ending);
}

static void list_column(Pack *pack, uint32_t location, const Column *column)
{
    if (column) {
        ARRAY_PUSH(&pack->sealed,
                   (Difference){.location = location, .bytes = ALL_BYTES, .lanes = column->lanes});
    }
}

static void note_wrong_writes(Pack *pack)
{
    for (uint32_t lane = 0; pack->has_wrong_writes && lane < pack->width; lane++) {
        if (pack->wrong_writes[lane] && pack->nodes[lane] != NO_NODE) {
            lineage_add_flags(pack->lineage, pack->nodes[lane], FLAG_WRITE);
        }
        pack->wrong_writes[lane] = 0;
    }
    pack->has_wrong_writes = false;
}

void pack_list_columns(Pack *pack)
{
    note_wrong_writes(pack);
    pack->sealed.count = 0;
    Value flags = value_at(pack, REG_FLAGS);
    for (uint32_t index = REG_N; index <= REG_V; index++) {
        const uint32_t lowest = 8 * (index - REG_N);
        if (pack->varying & REGISTER_BIT(index)) {
            flags = value_insert(pack, flags, flag_value(pack, index), lowest, 1U << lowest);
        }
    }
    list_column(pack, REG_FLAGS, flags.column);
    for (uint64_t set = pack->varying & ~REGISTER_FLAGS; set; set &= set - 1) {
        const uint32_t index = (uint32_t)__builtin_ctzll(set);
        const Value value = value_at(pack, index);
        /* ITSTATE has gone on since that column was made. */
        list_column(pack, index,
                    index == REG_STATUS ? value_insert(pack, uniform(value.all), value, 0,
                                                       bytes_mask(STATUS_Q_AND_GE))
                                              .column
                                        : value.column);
    }
    ARRAY_EACH (location, &pack->listed) {
        list_column(pack, *location, pack->column_at[*location]);
    }
}

const Differences *pack_seal(Pack *pack)
{
    pack_list_columns(pack);
    for (uint32_t lane = 0; lane < pack->width; lane++) {
        if (pack->nodes[lane] != NO_NODE) {
            lineage_add_flags(pack->lineage, pack->nodes[lane], pack->m->state.outcome.flags);
        }
    }
    return &pack->sealed;
}

static bool lanes_are_equal(const Differences *differences, uint32_t first, uint32_t second)
{
    ARRAY_EACH (difference, differences) {
        if (difference->lanes && ((difference->lanes[first] ^ difference->lanes[second]) &
                                  bytes_mask(difference->bytes))) {
            return false;
        }
    }
    return true;
}

static const uint32_t *hash_lanes(Pack *pack, const Differences *differences)
{
    uint32_t *hashes = memset(column_new(pack)->lanes, 0, pack->width * sizeof(uint32_t));
    uint32_t *masked = column_new(pack)->lanes;
    ARRAY_EACH (difference, differences) {
        LaneOperand values = {difference->lanes, 0};
        if (values.lanes && difference->bytes != ALL_BYTES) {
            pack->kernels->binary[LANE_AND](
                masked, values, (LaneOperand){NULL, bytes_mask(difference->bytes)}, pack->width);
            values.lanes = masked;
        }
        if (values.lanes) {
            pack->kernels->binary[LANE_MIX](hashes, (LaneOperand){hashes, 0}, values, pack->width);
        }
    }
    return hashes;
}

Group *pack_into_group(Pack *pack, const Differences *differences)
{
    const uint32_t *hashes = hash_lanes(pack, differences);
    uint16_t slots[TWIN_SLOTS] = {0}; /* lanes, plus 1 */
    uint32_t chosen[PACK_LANES];
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < pack->width; lane++) {
        const uint32_t node = pack->nodes[lane];
        if (node == NO_NODE || pack->lineage->items[node].outcome.flags == FLAG_ALL) {
            continue;
        }
        uint32_t slot = hashes[lane] % TWIN_SLOTS;
        while (slots[slot] && !(hashes[slots[slot] - 1] == hashes[lane] &&
                                lanes_are_equal(differences, slots[slot] - 1U, lane))) {
            slot = (slot + 1) % TWIN_SLOTS;
        }
        if (slots[slot]) {
            uint32_t *twin = &pack->nodes[slots[slot] - 1];
            *twin = lineage_join(pack->lineage, *twin, node);
        } else {
            slots[slot] = (uint16_t)(lane + 1);
            chosen[count++] = lane;
        }
    }
    Group *group = count ? group_new(differences, pack->nodes, chosen, count) : NULL;
    pack_empty(pack);
    return group;
}

/* Outputs are the last writes. The machine gets the right bytes, and the judge the rest. */
static void compare_outputs(Pack *pack, const Reference *reference)
{
    const uint8_t *expected = reference->outputs.items;
    ARRAY_EACH (output, &reference->firmware->outputs) {
        const uint32_t first = memory_offset(&pack->m->memory, (uint32_t)output->address);
        for (uint32_t offset = first; offset < first + output->size; offset++, expected++) {
            const Column *column = pack->column_at[location_of(offset)];
            const uint32_t shift = 8 * (offset % 4);
            if (column) {
                lanes_note_write(pack, column, (uint32_t)*expected << shift, 0xffU << shift);
                location_set(pack->m, location_of(offset), 0xffU << shift,
                             (uint32_t)*expected << shift);
            }
        }
    }
}

void pack_finish(Pack *pack)
{
    const Reference *reference = pack->m->context;
    if (pack->m->state.stop == reference->end) {
        compare_outputs(pack, reference);
    }
    note_wrong_writes(pack);
    const Outcome shared = judge_outcome(pack->m);
    for (uint32_t lane = 0; lane < pack->width; lane++) {
        if (pack->nodes[lane] != NO_NODE) {
            Outcome *outcome = &pack->lineage->items[pack->nodes[lane]].outcome;
            *outcome = outcome_after(outcome->flags, shared);
        }
    }
    pack_empty(pack);
}

void pack_empty(Pack *pack)
{
    column_clear_registers(pack, pack->varying);
    ARRAY_EACH (location, &pack->listed) {
        column_assign(pack, *location, NULL);
        pack->is_listed[*location] = false;
    }
    pack->listed.count = 0;
    column_drop_temporaries(pack);
    pack->width = 0;
    pack->ending = NULL;
}

uint32_t pack_width(const Pack *pack)
{
    return pack->width;
}
