#include "host/explore/corpus.h"

uint64_t corpus_worth(const Run *run, size_t blocks)
{
    return blocks * (run->lasted ? 4U : 3U);
}

static uint64_t last_find(const Run *run)
{
    return run->visits.items[run->visits.count - 1].step;
}

/* Of two runs that reach as much, the quicker leaves more room for what follows. */
static bool is_better(const Run *run, const Run *other)
{
    if (run_is_usable(run) != run_is_usable(other)) {
        return run_is_usable(run);
    }
    const uint64_t worth = corpus_worth(run, run->visits.count);
    const uint64_t other_worth = corpus_worth(other, other->visits.count);
    return worth != other_worth ? worth > other_worth : last_find(run) <= last_find(other);
}

static void drop_beaten(Corpus *corpus)
{
    size_t kept = 0;
    ARRAY_EACH (entry, &corpus->entries) {
        if ((*entry)->blocks_held) {
            corpus->entries.items[kept++] = *entry;
        } else {
            run_free(&(*entry)->run);
            free(*entry);
        }
    }
    corpus->entries.count = kept;
}

void corpus_offer(Corpus *corpus, Run run)
{
    Entry *entry = alloc_zeroed(1, sizeof *entry);
    entry->run = run;
    ARRAY_PUSH(&corpus->entries, entry);
    ARRAY_EACH (visit, &run.visits) {
        while (corpus->blocks.count <= visit->block) {
            ARRAY_PUSH(&corpus->blocks, (Block){0});
        }
        corpus->blocks.items[visit->block].runs++;
        Entry **holder = &corpus->blocks.items[visit->block].holder;
        if (!*holder) {
            corpus->block_count++;
        } else if (is_better(&run, &(*holder)->run)) {
            (*holder)->blocks_held--;
        } else {
            continue;
        }
        *holder = entry;
        entry->blocks_held++;
    }
    drop_beaten(corpus);
}

static const Visit *rare_visit(const Corpus *corpus, const Run *run, Random *random)
{
    const Block *blocks = corpus->blocks.items;
    const Visit *rarest = &run->visits.items[random_below(random, run->visits.count)];
    for (uint64_t left = 1U << random_below(random, 7); left; left--) {
        const Visit *visit = &run->visits.items[random_below(random, run->visits.count)];
        rarest = blocks[visit->block].runs < blocks[rarest->block].runs ? visit : rarest;
    }
    return rarest;
}

/* Half the picks go by blocks held, which mostly improves the best run. The others go to any run,
 * and so to the rare blocks. */
Pick corpus_pick(const Corpus *corpus, Random *random)
{
    const Entry *holder = corpus->blocks.items[random_below(random, corpus->blocks.count)].holder;
    const Entry *any = corpus->entries.items[random_below(random, corpus->entries.count)];
    const Run *run = holder && random_below(random, 2) ? &holder->run : &any->run;
    const bool mends_end = !run->lasted && random_below(random, 2);
    return (Pick){run, mends_end ? run->input.count : rare_visit(corpus, run, random)->draws};
}

void corpus_free(Corpus *corpus)
{
    ARRAY_EACH (entry, &corpus->entries) {
        (*entry)->blocks_held = 0;
    }
    drop_beaten(corpus);
    ARRAY_FREE(&corpus->entries);
    ARRAY_FREE(&corpus->blocks);
}
