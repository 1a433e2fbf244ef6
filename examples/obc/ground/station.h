/* examples/obc/ground/station.h: sends a pass's telecommands, each after the replies to the last,
 * and checks all telemetry. Times are in clock cycles since reset. */
#pragma once
#include "examples/recorder/recorder.h"
#include "planner.h"
#include "satellite.h"

typedef ARRAY(Order) Pass;

typedef struct {
    Recorder *recorder;
    const Satellite *satellite; /* the truth, for judging housekeeping */
    const Pass *pass;
    Planner planner;
    size_t orders_sent;
    uint64_t sent_at, resume_at;

    uint8_t frame[2 * PACKET_MAX + 1];
    size_t frame_size, frame_next;

    Bytes received;
    bool escaped;
    uint16_t sequence;
} Station;

/* Asked whenever the uplink is free. Returns false if there is nothing to send yet. */
bool station_transmit(Station *station, uint64_t now, uint8_t *byte);
void station_receive(Station *station, uint64_t now, uint8_t byte);
/* Whether every command has been sent and answered. */
bool station_is_done(const Station *station);
