/* host/explore/polling.h: finds the values that end a polling loop, by trying them. */
#pragma once
#include "base/random.h"
#include "sim/live.h"

enum {
    POLL_STEPS = 256, /* the longest turn of a loop that counts as polling */
    POLL_EXITS = 4,
};

/* An instruction that reads an MMIO address. */
typedef struct {
    uint32_t pc, address;
    uint32_t exits[POLL_EXITS]; /* each leaves the loop by another path */
    uint32_t exit_count;
    uint32_t probes;
} ReadSite;

/* One try of one value. While it is active, the World's callbacks go to the probe_ functions. */
typedef struct {
    bool active;
    Live *live;
    const ReadSite *site;
    uint32_t value;
    uint32_t reads; /* at the site */
    uint64_t path;
} Probe;

/* The run is paused inside the loop, where it has just read `stuck`, and is left there.
 * `written` is the value last written to the address. */
void polling_learn(Probe *probe, Live *live, ReadSite *site, uint32_t stuck, uint32_t written);

/* One of the values that polling_learn tries, for loops that it cannot handle. */
uint32_t polling_guess(const Live *live, uint32_t written, Random *random);

bool probe_read(Probe *probe, uint32_t pc, uint32_t address, uint32_t *value);
void probe_write(Probe *probe);
void probe_edge(Probe *probe, uint32_t to);
