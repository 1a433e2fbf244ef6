#include "sim/feed.h"

#include "sim/thumb/nvic.h"

const Row *feed_peek_read(const Machine *m, const Case *rows)
{
    for (size_t at = m->state.cursor; at < rows->count; at++) {
        if (rows->items[at].kind == ROW_READ) {
            return &rows->items[at];
        }
    }
    return NULL;
}

static bool pend_if_next(Machine *m, const Case *rows, RowKind kind)
{
    if (m->state.cursor == rows->count || rows->items[m->state.cursor].kind != kind) {
        return false;
    }
    nvic_set(m, NVIC_PENDING, rows->items[m->state.cursor++].value, true);
    return true;
}

uint32_t feed_take_read(Machine *m, const Case *rows, const Row *row)
{
    while (pend_if_next(m, rows, ROW_IRQ)) {
    }
    m->state.cursor++;
    m->state.reads++;
    while (pend_if_next(m, rows, ROW_PREEMPT)) {
    }
    return row->value;
}

void feed_idle(Machine *m, const Case *rows)
{
    if (!pend_if_next(m, rows, ROW_IRQ)) {
        machine_stop(m, STOP_NO_IRQ_ROW);
    }
}
