/* examples/obc/firmware/parameters.h: service 20, the settings that the ground may change. */
#pragma once
#include "service.h"

uint32_t parameter_value(Parameter parameter);
Status parameter_report(const Request *request);
Status parameter_set(const Request *request);
