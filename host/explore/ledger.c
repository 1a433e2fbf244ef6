#include "host/explore/ledger.h"

/* Any stage of progress has several edges, so it is enough to count the visits of one in a few. */
enum { VISIT_STEPS = 1000, MOST_VISITS = 12, COUNTED_ONE_IN = 4 };

void ledger_free(Ledger *ledger)
{
    ARRAY_FREE(&ledger->arrivals);
    ARRAY_FREE(&ledger->visits);
    ARRAY_FREE(&ledger->log);
    numbering_free(&ledger->edges);
}

void ledger_begin(Ledger *ledger, size_t log_count)
{
    while (ledger->log.count > log_count) {
        const VisitsUndo *undo = &ledger->log.items[--ledger->log.count];
        ledger->visits.items[undo->edge] = undo->old;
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

static void arrive(Ledger *ledger, const Edge *edge, uint32_t draws, uint32_t count, bool is_loop)
{
    const uint64_t key = edge_key(edge->from, edge->to);
    ARRAY_PUSH(&ledger->arrivals,
               (Arrival){count == 1 ? key : random_mix(key) + 2 * count + is_loop, edge->from,
                         edge->to, is_loop && count > 1, edge->steps, draws});
}

/* Returns the step from which to ask again. */
static uint32_t visit(Ledger *ledger, const Edge *edge, uint32_t draws)
{
    if (place_of(edge->from, edge->to) % COUNTED_ONE_IN) {
        return UINT32_MAX;
    }
    const uint32_t number = numbering_get(&ledger->edges, edge_key(edge->from, edge->to));
    if (number == ledger->visits.count) {
        ARRAY_PUSH(&ledger->visits, (Visits){0});
    }
    Visits *visits = &ledger->visits.items[number];
    if (edge->steps >= visits->next) {
        ARRAY_PUSH(&ledger->log, (VisitsUndo){number, *visits});
        visits->next = ++visits->count == MOST_VISITS ? UINT32_MAX : edge->steps + VISIT_STEPS;
        if (visits->count > 1) {
            arrive(ledger, edge, draws, visits->count, false);
        }
    }
    return visits->next;
}

void ledger_add(Ledger *ledger, const Trail *trail, uint32_t draws)
{
    ARRAY_EACH (edge, trail) {
        EdgeCount *known = &ledger->counts[place_of(edge->from, edge->to)];
        if (known->run != ledger->run || known->from != edge->from || known->to != edge->to) {
            *known = (EdgeCount){edge->from, edge->to, ledger->run, ledger->episode, 0, 0, 0, 0};
        }
        known->total++;
        known->count = known->episode == ledger->episode ? known->count + 1 : 1;
        known->episode = ledger->episode;
        if (known->count > known->most) {
            known->most = known->count;
            if (is_milestone(known->count)) {
                arrive(ledger, edge, draws, known->count, true);
            }
        }
        if (edge->steps >= known->next_visit) {
            known->next_visit = visit(ledger, edge, draws);
        }
    }
}
