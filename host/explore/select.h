/* host/explore/select.h: the few cases that run every block that the search reached. */
#pragma once
#include "host/explore/search.h"

typedef struct {
    Tapes cases;    /* best first */
    size_t dropped; /* inputs with blocks of their own that another flavor does not replay */
} Selection;

Selection select_cases(Search *search);
void selection_free(Selection *selection);
