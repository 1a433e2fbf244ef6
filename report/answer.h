/* report/answer.h: which mitigation costs how much reliability, as a table and in words.
 * The terminal and the PDF show the same Answer. */
#pragma once
#include "report/results.h"
#include "report/units.h"

enum { ANSWER_MAX_COLUMNS = 18 };

typedef struct {
    const char *group; /* the upper heading; NULL continues the group on its left */
    const char *heading;
    Figure *cells; /* one for each flavor */
} AnswerColumn;

typedef struct {
    char *title; /* what was run */
    AnswerColumn columns[ANSWER_MAX_COLUMNS];
    size_t column_count;
    char *key; /* how to read the table */
    char *conclusion;
} Answer;

/* Needs at least one flavor. The caller frees the result with answer_free. */
Answer answer_make(const Results *results);
void answer_free(Answer *answer);
/* The index after the last column of the group that starts at `first`. */
size_t answer_group_end(const Answer *answer, size_t first);

/* Whether a failure probability is so high that ratios of them understate the differences. */
bool answer_saturated(const Results *results);
