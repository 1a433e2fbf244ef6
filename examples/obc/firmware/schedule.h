/* examples/obc/firmware/schedule.h: service 11, telecommands that wait for their time. */
#pragma once
#include "service.h"

enum { SCHEDULE_TIME_SIZE = 4, SCHEDULE_COMMAND_MAX = 24 };

Status schedule_insert(const Request *request);
Status schedule_reset(const Request *request);
/* Submits the commands that are due, earliest first. Any that find no room wait for the next call.
 */
void schedule_release(uint32_t now);
