/* host/explore/ledger.h: turns a run's edges into arrivals at features. One thread uses one Ledger.
 */
#pragma once
#include "host/explore/corpus.h"
#include "sim/thumb/trail.h"

enum { LEDGER_BITS = 14 };

typedef struct {
    uint32_t from, to;
    uint32_t run, episode; /* for which `most` and `count` hold */
    uint32_t count, most, total;
} EdgeCount;

/* A zeroed Ledger is ready for ledger_begin. */
typedef struct {
    Arrivals arrivals;
    uint32_t run, episode;
    /* Since reset, and up to 2. The second device of a kind takes the same edges as the first. */
    Numbering edges;
    ARRAY(uint8_t) takings;
    ARRAY(uint32_t) log; /* the edges whose takings went up */
    EdgeCount counts[1 << LEDGER_BITS];
} Ledger;

/* Of a run from the point at which the log was so long. */
void ledger_begin(Ledger *ledger, size_t log_count);
void ledger_free(Ledger *ledger);
void ledger_add(Ledger *ledger, const Trail *trail, uint32_t draws);
/* How often the run has taken this edge. */
uint32_t ledger_total(const Ledger *ledger, uint32_t from, uint32_t to);

/* At each idle. */
static inline void ledger_end_episode(Ledger *ledger)
{
    ledger->episode++;
}
