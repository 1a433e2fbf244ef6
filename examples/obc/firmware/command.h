/* examples/obc/firmware/command.h: checks telecommands, runs their services and reports on both. */
#pragma once
#include <stdbool.h>

#include "packet.h"

/* Takes the packet, unless too many are waiting. Handlers may call it. */
bool command_submit(Packet *packet);
uint32_t command_accepted_count(void);
uint32_t command_rejected_count(void);
void command_task(void);
