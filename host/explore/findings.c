#include "host/explore/findings.h"

#include <stdio.h>

#include "host/explore/replay.h"

enum { MOST_CRASHES = 100 };

static bool add_case(Findings *findings, const Tape *tape, Listing *listing, Error *err)
{
    Replay replay = {listing, 0};
    if (!replay_on_all(findings->search, tape_whole(tape), &replay, err)) {
        return error_set(err, ERR_OTHER, "please report this, with the firmware and the command",
                         "a case that explore found does not replay on %s",
                         (Error[]){*err}[0].what);
    }
    const BlockCount count = listing_count(listing);
    FoundCase found = {.tape = tape,
                       .steps = replay.steps,
                       .new_blocks = count.reached - findings->blocks.reached};
    snprintf(found.name, sizeof found.name, "case-%zu.csv", findings->cases.count + 1);
    ARRAY_PUSH(&findings->cases, found);
    findings->blocks = count;
    return true;
}

/* The map may have grown since. */
static bool crashes_again(Runner *runner, const Ending *ending)
{
    runner_seek(runner, &ending->tape, 0);
    const Run *run = runner_try(
        runner, &(Trial){.supply = {.script = tape_whole(&ending->tape), .random = &(Random){0}}});
    return run->stop == ending->facts.stop;
}

bool findings_gather(Findings *findings, const Search *search, const Selection *selection,
                     Error *err)
{
    *findings = (Findings){.search = search, .dropped = selection->dropped};
    Runner *runner = runner_new(&search->known);
    ARRAY_EACH (ending, &search->endings) {
        if (ending->has_tape && findings->crashes.count < MOST_CRASHES &&
            crashes_again(runner, ending)) {
            ARRAY_PUSH(&findings->crashes, ending);
        }
    }
    /* By then, start-up has copied any code to RAM. */
    runner_seek(runner, selection->cases.items, SIZE_MAX);
    Listing *listing = listing_new(&search->known.firmware, runner_memory(runner));
    bool replays = true;
    ARRAY_EACH (tape, &selection->cases) {
        replays = replays && add_case(findings, tape, listing, err);
    }
    findings->functions = listing_functions(listing);
    listing_free(listing);
    runner_free(runner);
    return replays;
}

void findings_free(Findings *findings)
{
    ARRAY_FREE(&findings->cases);
    ARRAY_FREE(&findings->functions);
    ARRAY_FREE(&findings->crashes);
}
