/* examples/obc/firmware/housekeeping.h: service 3, and the 10 Hz cycle that watches the battery,
 * releases scheduled commands and feeds the watchdog. */
#pragma once
#include "service.h"

Status housekeeping_set_periodic(const Request *request);
Status housekeeping_report_once(const Request *request);
void housekeeping_task(void);
