/* examples/obc/firmware/radio.h: SLIP frames over the radio's UART, by interrupt both ways.
 * Received packets go to command_submit. */
#pragma once
#include "packet.h"

void radio_init(void);
/* Waits until the UART has taken the last byte. For one task only. */
void radio_send(const Packet *packet);
uint32_t radio_frames_lost(void);
void usart1_handler(void);
