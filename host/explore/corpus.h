/* host/explore/corpus.h: for each block reached, the best run that reaches it. */
#pragma once
#include "host/explore/runner.h"

typedef struct {
    Run run;
    size_t blocks_held; /* for how many blocks it is the best */
} Entry;

typedef struct {
    Entry *holder; /* NULL where no run is kept */
    uint64_t runs; /* that reached it */
} Block;

/* A run to vary, and the draw around which to do it. */
typedef struct {
    const Run *run;
    size_t focus;
} Pick;

/* A zeroed Corpus is empty. */
typedef struct {
    ARRAY(Entry *) entries;
    ARRAY(Block) blocks;
    size_t block_count;
} Corpus;

/* Takes the run over, and keeps it for as long as it is the best for some block. */
void corpus_offer(Corpus *corpus, Run run);
/* The corpus must not be empty. */
Pick corpus_pick(const Corpus *corpus, Random *random);
void corpus_free(Corpus *corpus);

/* What so many blocks of this run are worth: more if it did not come to a halt. */
uint64_t corpus_worth(const Run *run, size_t blocks);
