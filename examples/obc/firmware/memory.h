/* examples/obc/firmware/memory.h: service 6. Memory is named by area and offset, so the same
 * telecommand works on every build. */
#pragma once
#include "service.h"

Status memory_load(const Request *request);
Status memory_dump(const Request *request);
Status memory_check(const Request *request);
