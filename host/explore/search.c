#include "host/explore/search.h"

#include <omp.h>
#include <signal.h>

#include "host/explore/rom.h"
#include "host/explore/round.h"
#include "host/explore/saved.h"
#include "host/explore/status.h"

static const double saving_period = 20;

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

void search_init(Search *search, const ExploreSettings *settings)
{
    *search = (Search){.settings = settings,
                       .known = {.firmware = *explored_firmware(settings),
                                 .hints = config_hints(settings->plan->config),
                                 .captures = &settings->captures}};
    search->known.firmware.map = &search->known.map;
    search_remap(search);
}

static void free_images(Search *search)
{
    ARRAY_EACH (image, &search->images) {
        rom_free(image);
    }
    ARRAY_FREE(&search->images);
}

void search_remap(Search *search)
{
    widen_map(&search->known.map, explored_firmware(search->settings), &search->additions);
    free_images(search);
    ARRAY_EACH (flavor, &search->settings->plan->flavors) {
        ARRAY_PUSH(&search->images, rom_add(flavor->firmware.image, &search->additions));
    }
    search->known.firmware.image = search->images.items;
    search->maps++;
}

void search_forget_runs(Search *search)
{
    corpus_free(&search->known.corpus);
    numbering_free(&search->known.hangs);
}

static void free_tapes(Tapes *tapes)
{
    ARRAY_EACH (tape, tapes) {
        ARRAY_FREE(tape);
    }
    ARRAY_FREE(tapes);
}

static int compare_tapes(const void *left, const void *right)
{
    const Tape *a = left, *b = right;
    const size_t at = tape_common(tape_whole(a), tape_whole(b));
    if (at == a->count || at == b->count) {
        return (a->count > b->count) - (a->count < b->count);
    }
    const Draw *x = &a->items[at], *y = &b->items[at];
    if (x->kind != y->kind) {
        return x->kind - y->kind;
    }
    return numbering_pair(x->address, x->value) < numbering_pair(y->address, y->value) ? -1 : 1;
}

static bool save(Search *search, Rounds *rounds, Error *err)
{
    free_tapes(&search->tapes);
    ARRAY_EACH (entry, &search->known.corpus.entries) {
        if ((*entry)->is_usable) {
            ARRAY_PUSH(&search->tapes, (Tape){0});
            tape_set(&search->tapes.items[search->tapes.count - 1], tape_whole(&(*entry)->tape));
        }
    }
    rounds->replayed = search->tapes.count;
    endings_sort(&search->endings);
    if (search->tapes.count == 0) {
        return true;
    }
    qsort(search->tapes.items, search->tapes.count, sizeof(Tape), compare_tapes);
    return saved_write(search, err);
}

static bool is_done(const Search *search, const Rounds *rounds, double seconds)
{
    const ExploreSettings *settings = search->settings;
    /* Firmware that takes no input has only one run. */
    return !rounds_are_replaying(rounds) && rounds->has_plain_run &&
           (interrupted || (!search->has_input && search->runs) ||
            (settings->runs ? search->runs >= settings->runs : seconds >= settings->seconds));
}

static bool run_rounds(Search *search, Error *err)
{
    const uint64_t runs = search->settings->runs;
    Rounds rounds;
    rounds_init(&rounds, search);
    Status status = status_begin(search);
    const double began = omp_get_wtime(), earlier = search->seconds;
    bool is_saved = true;
    for (double seconds = 0, saved_at = 0; is_saved && !is_done(search, &rounds, seconds);) {
        rounds_run_one(&rounds, runs ? runs - search->runs : UINT64_MAX);
        seconds = omp_get_wtime() - began;
        search->seconds = earlier + seconds;
        if (rounds.has_plain_run) {
            status_update(&status);
        }
        if (seconds - saved_at >= saving_period && rounds.has_plain_run &&
            !rounds_are_replaying(&rounds)) {
            is_saved = save(search, &rounds, err);
            saved_at = seconds;
        }
    }
    status_end(&status);
    is_saved = is_saved && save(search, &rounds, err);
    rounds_free(&rounds);
    return is_saved;
}

bool search_run(Search *search, Error *err)
{
    if (search->settings->runs && search->runs >= search->settings->runs) {
        return true;
    }
    /* The first Ctrl-C ends the search early, and keeps what it has found. */
    const struct sigaction once = {.sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND};
    struct sigaction before;
    interrupted = 0;
    sigaction(SIGINT, &once, &before);
    const bool ran = run_rounds(search, err);
    sigaction(SIGINT, &before, NULL);
    if (interrupted) {
        error_warn(
            "interrupted: keeping the cases found so far; the same command goes on from here");
    }
    return ran;
}

void search_free(Search *search)
{
    Knowledge *known = &search->known;
    search_forget_runs(search);
    models_free(&known->models);
    numbering_free(&known->goals);
    ARRAY_FREE(&known->goal_tries);
    ARRAY_FREE(&known->map);
    ARRAY_FREE(&search->additions);
    ARRAY_FREE(&search->sightings);
    ARRAY_FREE(&search->milestones);
    endings_free(&search->endings);
    free_tapes(&search->tapes);
    free_images(search);
}
