#include "host/explore/ledger.h"

void ledger_free(Ledger *ledger)
{
    ARRAY_FREE(&ledger->arrivals);
    ARRAY_FREE(&ledger->takings);
    ARRAY_FREE(&ledger->log);
    numbering_free(&ledger->edges);
}

void ledger_begin(Ledger *ledger, size_t log_count)
{
    while (ledger->log.count > log_count) {
        ledger->takings.items[ledger->log.items[--ledger->log.count]]--;
    }
    ledger->arrivals.count = 0;
    ledger->run++;
    ledger->episode++;
}

static bool is_milestone(uint32_t count)
{
    return count <= 4 || (count <= 128 && (count & (count - 1)) == 0) || count == 6 || count == 12;
}

static uint32_t place_of(uint32_t from, uint32_t to)
{
    return (from * 0x9e3779b1U + to) * 0x85ebca6bU >> (32 - LEDGER_BITS);
}

uint32_t ledger_total(const Ledger *ledger, uint32_t from, uint32_t to)
{
    const EdgeCount *known = &ledger->counts[place_of(from, to)];
    return known->run == ledger->run && known->from == from && known->to == to ? known->total : 0;
}

static void count_taking(Ledger *ledger, const Edge *edge, uint32_t draws)
{
    const uint32_t number = numbering_get(&ledger->edges, edge_key(edge->from, edge->to));
    if (number == ledger->takings.count) {
        ARRAY_PUSH(&ledger->takings, 0);
    }
    if (ledger->takings.items[number] < 2) {
        ARRAY_PUSH(&ledger->log, number);
        if (++ledger->takings.items[number] == 2) {
            ARRAY_PUSH(&ledger->arrivals, (Arrival){second_key(edge->from, edge->to), edge->from,
                                                    edge->to, edge->steps, draws});
        }
    }
}

void ledger_add(Ledger *ledger, const Trail *trail, uint32_t draws)
{
    ARRAY_EACH (edge, trail) {
        EdgeCount *known = &ledger->counts[place_of(edge->from, edge->to)];
        if (known->run != ledger->run || known->from != edge->from || known->to != edge->to) {
            *known = (EdgeCount){edge->from, edge->to, ledger->run, ledger->episode, 0, 0, 0};
        }
        if (++known->total <= 2) {
            count_taking(ledger, edge, draws);
        }
        known->count = known->episode == ledger->episode ? known->count + 1 : 1;
        known->episode = ledger->episode;
        if (known->count > known->most) {
            known->most = known->count;
            if (is_milestone(known->count)) {
                const uint64_t key = edge_key(edge->from, edge->to);
                ARRAY_PUSH(&ledger->arrivals,
                           (Arrival){known->count == 1
                                         ? key
                                         : second_key(edge->from, edge->to) + known->count,
                                     edge->from, edge->to, edge->steps, draws});
            }
        }
    }
}
