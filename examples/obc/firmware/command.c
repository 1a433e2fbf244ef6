#include "command.h"

#include "attitude.h"
#include "examples/common/bytes.h"
#include "examples/common/crc16.h"
#include "examples/common/runtime.h"
#include "housekeeping.h"
#include "memory.h"
#include "parameters.h"
#include "queue.h"
#include "schedule.h"
#include "telemetry.h"

static Queue uplink = QUEUE_OF(Packet *, 3);
static volatile uint32_t accepted_count, rejected_count;

static Status ping(const Request *request)
{
    telemetry_send(TM_PING, request->data, request->size);
    return STATUS_OK;
}

static const Service services[] = {
    {TC_HOUSEKEEPING_ON, 0, 0, housekeeping_set_periodic},
    {TC_HOUSEKEEPING_OFF, 0, 0, housekeeping_set_periodic},
    {TC_HOUSEKEEPING_ONCE, 0, 0, housekeeping_report_once},
    {TC_MEMORY_LOAD, MEMORY_RANGE_SIZE, PACKET_MAX, memory_load},
    {TC_MEMORY_DUMP, MEMORY_RANGE_SIZE, MEMORY_RANGE_SIZE, memory_dump},
    {TC_MEMORY_CHECK, MEMORY_RANGE_SIZE, MEMORY_RANGE_SIZE, memory_check},
    {TC_SET_MODE, 1, 1, attitude_command_mode},
    {TC_SCHEDULE_RESET, 0, 0, schedule_reset},
    {TC_SCHEDULE_INSERT, SCHEDULE_TIME_SIZE + TC_DATA + CRC_SIZE,
     SCHEDULE_TIME_SIZE + SCHEDULE_COMMAND_MAX, schedule_insert},
    {TC_PING, 0, 0, ping},
    {TC_PARAMETER_GET, 1, 1, parameter_report},
    {TC_PARAMETER_SET, 5, 5, parameter_set},
};

bool command_submit(Packet *packet)
{
    return queue_send(&uplink, &packet);
}

uint32_t command_accepted_count(void)
{
    return accepted_count;
}

uint32_t command_rejected_count(void)
{
    return rejected_count;
}

static const Service *find_service(Message message)
{
    for (size_t i = 0; i < sizeof services / sizeof services[0]; i++) {
        if (services[i].message == message) {
            return &services[i];
        }
    }
    return NULL;
}

static Status accept(const Packet *packet, Request *request, const Service **service)
{
    const uint8_t *bytes = packet->bytes;
    if (packet->size < TC_DATA + CRC_SIZE) {
        return STATUS_BAD_SIZE;
    }
    if (crc16(bytes, packet->size) != 0) {
        return STATUS_BAD_CRC;
    }
    if (bytes_get16(bytes + PACKET_ID) != TC_ID || (bytes[PACKET_FLAGS] & 0xf0) != PUS_VERSION ||
        bytes_get16(bytes + PACKET_LENGTH) != packet->size - PACKET_LENGTH_BIAS) {
        return STATUS_BAD_HEADER;
    }
    request->message = bytes_get16(bytes + PACKET_SERVICE);
    request->data = bytes + TC_DATA;
    request->size = packet->size - TC_DATA - CRC_SIZE;
    *service = find_service(request->message);
    if (!*service) {
        return STATUS_UNKNOWN_SERVICE;
    }
    bool fits = request->size >= (*service)->min_size && request->size <= (*service)->max_size;
    return fits ? STATUS_OK : STATUS_BAD_SIZE;
}

static void report_failure(Message message, const Packet *packet, Status status)
{
    uint8_t report[REQUEST_ID_SIZE + 1] = {[REQUEST_ID_SIZE] = (uint8_t)status};
    memcpy(report, packet->bytes, packet->size < REQUEST_ID_SIZE ? packet->size : REQUEST_ID_SIZE);
    telemetry_send(message, report, sizeof report);
}

static void execute(const Packet *packet)
{
    Request request;
    const Service *service;
    Status status = accept(packet, &request, &service);
    if (status != STATUS_OK) {
        rejected_count++;
        report_failure(TM_REJECTED, packet, status);
        return;
    }
    accepted_count++;
    if (packet->bytes[PACKET_FLAGS] & ACK_ACCEPTANCE) {
        telemetry_send(TM_ACCEPTED, packet->bytes, REQUEST_ID_SIZE);
    }
    status = service->run(&request);
    if (status != STATUS_OK) {
        report_failure(TM_FAILED, packet, status);
    } else if (packet->bytes[PACKET_FLAGS] & ACK_COMPLETION) {
        telemetry_send(TM_COMPLETED, packet->bytes, REQUEST_ID_SIZE);
    }
}

void command_task(void)
{
    for (;;) {
        Packet *packet;
        queue_receive(&uplink, &packet);
        execute(packet);
        packet_release(packet);
    }
}
