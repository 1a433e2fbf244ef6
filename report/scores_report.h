/* report/scores_report.h: the tables and charts of `score`, for one or more targets. */
#pragma once
#include "report/album.h"
#include "report/scores.h"

typedef struct {
    const Scores *items;
    size_t count;
} ScoreSet;

void scores_fill_album(Album *album, ScoreSet set);
void scores_print(ScoreSet set);

void scores_add_charts(Album *album, ScoreSet set);
/* One map for each of the set, under its title. `measured` shows the share of flips in place of the
 * score. */
void scores_add_heat_maps(Album *album, ScoreSet set, bool measured);

/* The caller frees these tables. Of the lines, `most` for each target at most. */
Tabular scores_instruction_table(ScoreSet set);
Tabular scores_line_table(ScoreSet set, size_t most);
/* Three cells: the value, shown in this form, and the ends of its interval. */
void scores_put_interval(Tabular *table, Interval interval, Figure (*form)(double));
