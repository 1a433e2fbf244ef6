/* host/cli/commands.h: what each command does, once its operands are counted. */
#pragma once
#include "host/cli/options.h"

bool command_demo(const Options *options, Error *err);
bool command_explore(const Options *options, Error *err);
bool command_run(const Options *options, Error *err);
bool command_report(const Options *options, Error *err);
