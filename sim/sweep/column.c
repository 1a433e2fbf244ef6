#include "sim/sweep/column.h"

Column *column_allocate(uint32_t size)
{
    Column *column =
        alloc_aligned(alignof(Column), sizeof *column + (sizeof(uint32_t) * LANE_BLOCK << size));
    column->size = (uint8_t)size;
    return column;
}

void column_pool_free(ColumnPool *pool)
{
    for (size_t size = 0; size < COLUMN_SIZES; size++) {
        for (Column *column; (column = pool->free_columns[size]); free(column)) {
            pool->free_columns[size] = column->next_free;
        }
    }
}
