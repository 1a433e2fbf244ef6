/* report/pdf.h: report.pdf. The same results and fonts give the same bytes. */
#pragma once
#include "base/error.h"
#include "report/results.h"

bool pdf_write(const Results *results, const char *folder, Error *err);
