/* host/explore/stuck.h: where runs got no further, and what would help. */
#pragma once
#include "host/explore/search.h"
#include "report/tabular.h"

/* A row for each place, the commonest first, with a line for a config. The caller frees it. */
Tabular stuck_table(const Search *search);

/* For a search that has no case. Returns false. */
bool stuck_explain(const Search *search, Error *err);

/* A phrase such as "an undefined instruction". */
const char *stuck_describe(const EndingFacts *facts);
