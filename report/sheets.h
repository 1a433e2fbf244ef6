/* report/sheets.h: summary.csv, and the CSV files behind the table and the charts. */
#pragma once
#include "base/error.h"
#include "report/results.h"

bool sheets_write(const Results *results, const char *folder, Error *err);
