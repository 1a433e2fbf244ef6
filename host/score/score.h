/* host/score/score.h: the `score` command from start to end. */
#pragma once
#include "host/score/study.h"

/* Writes the CSV files and the charts into the folder, and prints the closing tables. */
bool score_run(const ScoreSettings *settings, Error *err);
