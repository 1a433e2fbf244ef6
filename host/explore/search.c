#include "host/explore/search.h"

#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "report/units.h"

enum { FIRST_FRESH_RUNS = 16, FRESH_ONE_IN = 16, MOST_ENDINGS = 256 };

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

static void count_ending(Search *search, const Run *run)
{
    ARRAY_EACH (ending, &search->endings) {
        if (ending->stop == run->stop && ending->pc == run->pc && ending->lasted == run->lasted) {
            ending->count++;
            for (; ending > search->endings.items && ending[-1].count < ending->count; ending--) {
                const Ending rarer = ending[-1];
                ending[-1] = *ending;
                *ending = rarer;
            }
            return;
        }
    }
    if (search->endings.count < MOST_ENDINGS) {
        ARRAY_PUSH(&search->endings,
                   (Ending){run->stop, run->pc, run->fault_address, run->lasted, 1});
    }
}

/* Leaves the input empty for a fresh start. */
static void next_input(Input *input, const Search *search, Random *random)
{
    input->count = 0;
    if (search->runs < FIRST_FRESH_RUNS || search->corpus.entries.count == 0 ||
        random_below(random, FRESH_ONE_IN) == 0) {
        return;
    }
    const Pick parent = corpus_pick(&search->corpus, random);
    ARRAY_EACH (draw, &parent.run->input) {
        ARRAY_PUSH(input, *draw);
    }
    input_mutate(input, parent.focus, &corpus_pick(&search->corpus, random).run->input, random);
}

/* Starts again whenever the map had to grow. */
static Run run_widening(Search *search, const Firmware *firmware, Runner *runner,
                        const Input *input)
{
    const Origin origin = search->runs == 0 ? ORIGIN_PLAIN
                          : input->count    ? ORIGIN_VARIED
                                            : ORIGIN_FRESH;
    for (;;) {
        Run run = runner_run(runner, input, origin == ORIGIN_PLAIN);
        if (!widen_after(&search->additions, &search->sightings, &search->map, firmware, &run,
                         origin)) {
            return run;
        }
        run_free(&run);
        widen_map(&search->map, firmware->map, &search->additions);
        runner_remap(runner);
    }
}

static void show(const Search *search, double seconds, bool on_terminal, bool is_last)
{
    fprintf(stderr, "%s%s runs in %.1f s, %s blocks reached%s", on_terminal ? "\r\033[K" : "",
            units_whole(search->runs).text, seconds, units_whole(search->corpus.block_count).text,
            on_terminal && !is_last ? "" : "\n");
}

Search search_run(const Firmware *firmware, const ExploreSettings *settings)
{
    Search search = {0};
    Random random = {settings->seed};
    Input input = {0};
    widen_map(&search.map, firmware->map, &search.additions);
    Runner *runner = runner_new(firmware, &search.map, &random);
    const bool on_terminal = isatty(STDERR_FILENO);
    const double began = omp_get_wtime();
    double shown = 0;
    /* The first Ctrl-C ends the search early, and keeps what it has found. */
    const struct sigaction once = {.sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND};
    struct sigaction before;
    interrupted = 0;
    sigaction(SIGINT, &once, &before);
    for (bool done = false; !done;) {
        next_input(&input, &search, &random);
        const Run run = run_widening(&search, firmware, runner, &input);
        /* Firmware that takes no input has only this run. */
        const bool is_only_run = run.input.count == 0;
        search.runs++;
        search.reached_main |= run.reached_main;
        search.takes_no_input = is_only_run;
        count_ending(&search, &run);
        corpus_offer(&search.corpus, run);

        const double seconds = omp_get_wtime() - began;
        done = is_only_run || interrupted ||
               (settings->runs ? search.runs == settings->runs : seconds >= settings->seconds);
        if (done || seconds - shown >= (on_terminal ? 0.1 : 30)) {
            show(&search, seconds, on_terminal, done);
            shown = seconds;
        }
    }
    sigaction(SIGINT, &before, NULL);
    if (interrupted) {
        error_warn("interrupted: keeping the cases found so far");
    }
    runner_free(runner);
    ARRAY_FREE(&input);
    return search;
}

void search_free(Search *search)
{
    corpus_free(&search->corpus);
    ARRAY_FREE(&search->additions);
    ARRAY_FREE(&search->sightings);
    ARRAY_FREE(&search->map);
    ARRAY_FREE(&search->endings);
}
