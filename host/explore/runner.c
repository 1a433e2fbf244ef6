#include "host/explore/runner.h"

#include "host/explore/interrupts.h"
#include "host/explore/polling.h"

enum {
    RUN_STEPS = 120000,       /* from main on */
    START_UP_STEPS = 2000000, /* before main */
    QUIET_STEPS = 2000000,    /* without input, before a run counts as hung */
    SLICE_STEPS = 10000,      /* between looks at a quiet run */
    PREEMPT_STEPS = 1500,     /* between interrupts, for a core that does not idle */
    STALE_READS = 32,         /* at one site with nothing new, before values are guessed */
    IGNORED_INTERRUPTS = 4,   /* in a row, before the core counts as halted */
    MOST_PROBES = 4,          /* of one site */
    REPEATS_BEFORE_PROBE = 2,
};

#define FIRST_EXCEPTION_RETURN 0xffffffe0U

typedef struct {
    ReadSite site;
    uint64_t era;         /* of its latest read */
    uint32_t stale_reads; /* in that era */
} SiteRecord;

/* What starts afresh with each run. */
typedef struct {
    uint64_t input_step, interrupt_step;
    uint64_t delay_steps; /* spent waiting during start-up, which RUN_STEPS leaves out */
    uint32_t input_pc;
    size_t rivals_known; /* the draws before this one have theirs */
    uint32_t exception, ignored_interrupts;
    uint64_t polled; /* the site of the latest access if that was a read, else 0 */
    uint32_t repeats;
    ReadSite *to_probe;
} RunState;

struct Runner {
    Firmware firmware;
    Random *random;
    Live *live;
    LiveMark *reset;
    Feed feed;
    Probe probe;

    Numbering site_numbers, block_numbers;
    ARRAY(SiteRecord) sites;
    ARRAY(uint64_t) visited_in; /* by block: the latest run that came there */
    Numbering hangs;            /* pairs of the latest input's PC and a PC that never asked again */
    uint64_t run_count;
    uint64_t era; /* a new one begins with each new block of a run, and each idle */

    Run run;
    RunState now;
};

void run_free(Run *run)
{
    ARRAY_FREE(&run->input);
    ARRAY_FREE(&run->rows);
    ARRAY_FREE(&run->visits);
    ARRAY_FREE(&run->cuts);
}

static void add_cut(Runner *r)
{
    ARRAY_PUSH(&r->run.cuts, (Cut){(uint32_t)live_case(r->live)->count,
                                   (uint32_t)r->run.visits.count, live_steps(r->live)});
}

/* A long wait that ran new code is likely a delay of start-up's, which will not come again. */
static void excuse_delay(Runner *r, uint64_t step)
{
    const Run *run = &r->run;
    const uint64_t quiet = step - MAX_OF(r->now.input_step, run->main_step);
    const size_t known = run->cuts.count ? run->cuts.items[run->cuts.count - 1].visits : 0;
    if (run->reached_main && quiet > SLICE_STEPS && run->visits.count > known &&
        r->now.delay_steps < QUIET_STEPS) {
        r->now.delay_steps += quiet;
    }
}

/* Returns false if the run is long enough. */
static bool begin_input(Runner *r, uint32_t pc)
{
    RunState *now = &r->now;
    const uint64_t step = live_steps(r->live);
    excuse_delay(r, step);
    add_cut(r);
    now->input_step = step;
    now->input_pc = pc;
    r->run.lasted = step > (r->run.reached_main ? r->run.main_step + now->delay_steps + RUN_STEPS
                                                : START_UP_STEPS);
    return !r->run.lasted;
}

static SiteRecord *find_site(Runner *r, uint32_t pc, uint32_t address)
{
    const uint32_t number = numbering_get(&r->site_numbers, numbering_pair(pc, address));
    if (number == r->sites.count) {
        ARRAY_PUSH(&r->sites, (SiteRecord){.site = {.pc = pc, .address = address}});
    }
    SiteRecord *record = &r->sites.items[number];
    record->stale_reads = record->era == r->era ? record->stale_reads + 1 : 0;
    record->era = r->era;
    return record;
}

static uint32_t invent_value(Runner *r, const SiteRecord *record, const Stream *stream)
{
    const ReadSite *site = &record->site;
    if (site->exit_count) {
        return site->exits[stream->trait % site->exit_count];
    }
    return record->stale_reads > STALE_READS ? polling_guess(r->live, stream->written, r->random)
                                             : feed_invent(&r->feed, stream);
}

/* The later turns of a known polling loop take nothing from the stream, so they do not shift it. */
static uint32_t choose_value(Runner *r, const SiteRecord *record, Stream *stream)
{
    const ReadSite *site = &record->site;
    if (r->now.repeats && site->exit_count) {
        return r->now.repeats <= site->exit_count
                   ? site->exits[(stream->latest + r->now.repeats - 1) % site->exit_count]
                   : polling_guess(r->live, stream->written, r->random);
    }
    uint32_t value;
    if (!feed_take(stream, &value)) {
        value = invent_value(r, record, stream);
    }
    feed_record(&r->feed, stream, value);
    return value;
}

static void preempt_if_due(Runner *r)
{
    if (r->now.input_step - r->now.interrupt_step >= PREEMPT_STEPS) {
        r->now.interrupt_step = r->now.input_step;
        const uint32_t exception = interrupts_at_read(r->live, &r->feed);
        if (exception) {
            live_preempt(r->live, exception);
        }
    }
}

static bool on_read(void *context, uint32_t pc, uint32_t address, uint32_t size, uint32_t *value)
{
    (void)size;
    Runner *r = context;
    if (r->probe.active) {
        return probe_read(&r->probe, pc, address, value);
    }
    RunState *now = &r->now;
    const bool repeats = now->polled == numbering_pair(pc, address) &&
                         live_steps(r->live) - now->input_step <= POLL_STEPS;
    now->repeats = repeats ? now->repeats + 1 : 0;
    now->polled = numbering_pair(pc, address);
    if (!begin_input(r, pc)) {
        return false;
    }
    SiteRecord *record = find_site(r, pc, address);
    *value = choose_value(r, record, feed_stream(&r->feed, address));
    if (now->repeats == REPEATS_BEFORE_PROBE + record->site.exit_count &&
        record->site.probes < MOST_PROBES) {
        now->to_probe = &record->site;
        live_pause(r->live);
    } else {
        preempt_if_due(r);
    }
    return true;
}

static void on_write(void *context, uint32_t pc, uint32_t address, uint32_t size, uint32_t value)
{
    (void)pc, (void)size;
    Runner *r = context;
    if (r->probe.active) {
        probe_write(&r->probe);
        return;
    }
    r->now.polled = 0;
    feed_stream(&r->feed, address)->written = value;
    if (r->run.reached_main && !r->run.wrote) {
        r->run.wrote = true;
        r->run.write_step = live_steps(r->live);
    }
}

static uint32_t on_idle(void *context)
{
    Runner *r = context;
    if (r->probe.active || r->now.ignored_interrupts++ == IGNORED_INTERRUPTS ||
        !begin_input(r, live_register(r->live, 15))) {
        return 0;
    }
    r->era++;
    r->now.polled = 0;
    r->now.interrupt_step = r->now.input_step;
    return interrupts_at_idle(r->live, &r->feed);
}

static void visit(Runner *r, uint32_t address)
{
    const uint32_t block = numbering_get(&r->block_numbers, address);
    if (block == r->visited_in.count) {
        ARRAY_PUSH(&r->visited_in, 0);
    }
    if (r->visited_in.items[block] == r->run_count) {
        return;
    }
    r->visited_in.items[block] = r->run_count;
    r->era++;
    ARRAY_PUSH(&r->run.visits, (Visit){block, (uint32_t)r->feed.drawn.count, live_steps(r->live)});
    if (address == r->firmware.start) {
        r->run.reached_main = true;
        r->run.main_step = live_steps(r->live);
    }
}

static void note_rivals(Runner *r)
{
    enum { SCRATCH_REGISTERS = 4, DATA_REGISTERS = 13 };
    for (; r->now.rivals_known < r->feed.drawn.count; r->now.rivals_known++) {
        const uint64_t reach = random_below(r->random, 2) ? SCRATCH_REGISTERS : DATA_REGISTERS;
        r->feed.drawn.items[r->now.rivals_known].rival =
            live_register(r->live, (uint32_t)random_below(r->random, reach));
    }
}

static void on_edge(void *context, uint32_t from, uint32_t to)
{
    (void)from;
    Runner *r = context;
    if (r->probe.active) {
        probe_edge(&r->probe, to);
        return;
    }
    note_rivals(r);
    const uint32_t exception = live_exception(r->live);
    if (exception != r->now.exception) {
        r->now.exception = exception;
        r->now.ignored_interrupts = 0;
        if (!exception || live_register(r->live, 14) < FIRST_EXCEPTION_RETURN) {
            return; /* a return lands in the middle of a block */
        }
    }
    visit(r, to);
}

void runner_remap(Runner *r)
{
    const World world = {r, on_read, on_write, on_idle, on_edge};
    live_mark_free(r->reset);
    live_free(r->live);
    r->live = live_new_marked(&r->firmware, &world);
    r->reset = live_mark(r->live);
}

Runner *runner_new(const Firmware *firmware, const MemoryMap *map, Random *random)
{
    Runner *r = alloc_zeroed(1, sizeof *r);
    r->firmware = *firmware;
    r->firmware.map = map;
    r->random = random;
    runner_remap(r);
    return r;
}

void runner_free(Runner *r)
{
    live_mark_free(r->reset);
    live_free(r->live);
    feed_free(&r->feed);
    numbering_free(&r->site_numbers);
    numbering_free(&r->block_numbers);
    numbering_free(&r->hangs);
    ARRAY_FREE(&r->sites);
    ARRAY_FREE(&r->visited_in);
    free(r);
}

/* Telling a hang from a long delay takes long, so the places of each hang are remembered. */
static bool hangs(Runner *r)
{
    const uint64_t quiet = live_steps(r->live) - r->now.input_step;
    const uint64_t place = numbering_pair(r->now.input_pc, live_register(r->live, 15));
    if (quiet > QUIET_STEPS) {
        numbering_get(&r->hangs, place);
    }
    return quiet > SLICE_STEPS && numbering_has(&r->hangs, place);
}

static Stop run_to_end(Runner *r)
{
    for (;;) {
        const Stop stop = live_run(r->live, SLICE_STEPS);
        if (stop != STOP_NONE) {
            return stop;
        }
        if (r->now.to_probe) {
            const Case *rows = live_case(r->live);
            polling_learn(&r->probe, r->live, r->now.to_probe, rows->items[rows->count - 1].value,
                          feed_stream(&r->feed, r->now.to_probe->address)->written);
            r->now.to_probe = NULL;
            r->now.repeats = 0;
        } else if (hangs(r)) {
            return STOP_HANG;
        }
    }
}

static void cut_before_last_input(Run *run)
{
    const Cut last = run->cuts.count ? run->cuts.items[run->cuts.count - 1] : (Cut){0};
    run->rows.count = last.rows;
    run->visits.count = last.visits;
    run->reached_main &= run->main_step < last.step;
    run->wrote &= run->write_step < last.step;
}

Run runner_run(Runner *r, const Input *input, bool plain)
{
    live_rewind(r->live, r->reset);
    feed_begin(&r->feed, input, plain, r->random);
    r->run_count++;
    r->now = (RunState){0};
    r->run = (Run){0};
    visit(r, live_register(r->live, 15));

    Run *run = &r->run;
    run->stop = run_to_end(r);
    run->pc = live_register(r->live, 15);
    run->fault_address = live_fault_address(r->live);
    ARRAY_EACH (draw, &r->feed.drawn) {
        ARRAY_PUSH(&run->input, *draw);
    }
    ARRAY_EACH (row, live_case(r->live)) {
        ARRAY_PUSH(&run->rows, *row);
    }
    if (stop_is_end(run->stop)) {
        add_cut(r);
    } else {
        cut_before_last_input(run);
    }
    return *run;
}
