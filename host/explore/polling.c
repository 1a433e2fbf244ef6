#include "host/explore/polling.h"

/* The candidates in order. The plainest come first, as they are the least likely to signal errors.
 */
enum {
    FIRST_BIT = 2, /* after the value last written, and zero */
    ALL_ONES = FIRST_BIT + 32,
    FIRST_REGISTER,
    FIRST_FIELD = FIRST_REGISTER + 13,
    FIRST_BYTE = FIRST_FIELD + 3 * 32,
    CANDIDATES = FIRST_BYTE + 256,
};

static uint32_t candidate(const Live *live, uint32_t written, uint32_t index)
{
    if (index >= FIRST_BYTE) {
        return index - FIRST_BYTE;
    }
    if (index >= FIRST_FIELD) {
        return (3 + (index - FIRST_FIELD) / 32 * 2) << (index - FIRST_FIELD) % 32;
    }
    if (index >= FIRST_REGISTER) {
        return live_register(live, index - FIRST_REGISTER);
    }
    if (index >= FIRST_BIT) {
        return index == ALL_ONES ? UINT32_MAX : 1U << (index - FIRST_BIT);
    }
    return index ? 0 : written;
}

uint32_t polling_guess(const Live *live, uint32_t written, Random *random)
{
    switch (random_below(random, 8)) {
    case 0:
        return written;
    case 1:
        return 0;
    case 2:
        return UINT32_MAX;
    case 3:
    case 4:
        return (uint32_t)random_next(random);
    case 5:
        return candidate(live, written, (uint32_t)random_below(random, FIRST_FIELD));
    default:
        return candidate(live, written, (uint32_t)random_below(random, CANDIDATES));
    }
}

/* The try ends at the next access of any kind. */
bool probe_read(Probe *probe, uint32_t pc, uint32_t address, uint32_t *value)
{
    *value = probe->value;
    return pc == probe->site->pc && address == probe->site->address && ++probe->reads == 1;
}

void probe_write(Probe *probe)
{
    live_pause(probe->live);
}

void probe_edge(Probe *probe, uint32_t to)
{
    probe->path = random_mix(probe->path + to);
}

static bool leaves(Probe *probe, const LiveMark *mark, uint32_t value)
{
    probe->value = value;
    probe->reads = 0;
    probe->path = 0;
    const Stop stop = live_run(probe->live, 2 * POLL_STEPS);
    live_rewind(probe->live, mark);
    return probe->reads == 1 && (stop == STOP_NONE || stop_is_end(stop));
}

static void find_exits(Probe *probe, const LiveMark *mark, ReadSite *site, uint32_t written)
{
    uint64_t paths[POLL_EXITS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < CANDIDATES && count < POLL_EXITS; i++) {
        const uint32_t value = candidate(probe->live, written, i);
        bool is_new = leaves(probe, mark, value);
        for (uint32_t known = 0; known < count; known++) {
            is_new &= paths[known] != probe->path;
        }
        if (is_new) {
            paths[count] = probe->path;
            site->exits[count++] = value;
            site->exit_count = count;
        }
    }
}

void polling_learn(Probe *probe, Live *live, ReadSite *site, uint32_t stuck, uint32_t written)
{
    *probe = (Probe){.active = true, .live = live, .site = site};
    site->probes++;
    LiveMark *mark = live_mark(live);
    /* A loop that ends whatever it reads has only counted to its end. */
    if (!leaves(probe, mark, stuck)) {
        find_exits(probe, mark, site, written);
    }
    live_mark_free(mark);
    probe->active = false;
}
