/* host/calibrate/output.h: the files of a calibration, and its summary. */
#pragma once
#include "host/calibrate/calibrate.h"

/* FOLDER/TARGET.csv, the table. */
bool output_table(const Calibration *calibration, const char *folder, Error *err);
/* programs.csv, report.pdf and figures/ for all the targets, and a summary on stdout. figure_width
 * is as for chart_save. */
bool output_overview(const Calibration *calibrations, size_t count, const char *folder,
                     double figure_width, Error *err);
