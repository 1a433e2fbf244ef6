#include "memory.h"

#include "examples/common/bytes.h"
#include "examples/common/crc16.h"
#include "examples/common/runtime.h"
#include "telemetry.h"

enum { RANGE_AREA, RANGE_OFFSET, RANGE_SIZE };

static const uint8_t identity[] = IDENTITY;
static uint8_t payload_table[PAYLOAD_TABLE_SIZE];

static const struct {
    const uint8_t *bytes;
    size_t size;
} areas[AREA_COUNT] = {
    [AREA_IDENTITY] = {identity, sizeof identity},
    [AREA_PAYLOAD_TABLE] = {payload_table, sizeof payload_table},
};

/* NULL unless the whole range lies in its area. */
static const uint8_t *locate(const uint8_t *range)
{
    if (range[RANGE_AREA] >= AREA_COUNT ||
        (size_t)range[RANGE_OFFSET] + range[RANGE_SIZE] > areas[range[RANGE_AREA]].size) {
        return NULL;
    }
    return areas[range[RANGE_AREA]].bytes + range[RANGE_OFFSET];
}

Status memory_load(const Request *request)
{
    const uint8_t *range = request->data;
    if (range[RANGE_AREA] != AREA_PAYLOAD_TABLE || !locate(range) ||
        range[RANGE_SIZE] != request->size - MEMORY_RANGE_SIZE) {
        return STATUS_BAD_ARGUMENT;
    }
    memcpy(payload_table + range[RANGE_OFFSET], range + MEMORY_RANGE_SIZE, range[RANGE_SIZE]);
    return STATUS_OK;
}

Status memory_dump(const Request *request)
{
    const uint8_t *bytes = locate(request->data);
    size_t size = request->data[RANGE_SIZE];
    if (!bytes || size > MEMORY_DUMP_MAX) {
        return STATUS_BAD_ARGUMENT;
    }
    uint8_t report[MEMORY_RANGE_SIZE + MEMORY_DUMP_MAX];
    memcpy(report, request->data, MEMORY_RANGE_SIZE);
    memcpy(report + MEMORY_RANGE_SIZE, bytes, size);
    telemetry_send(TM_MEMORY_DUMP, report, MEMORY_RANGE_SIZE + size);
    return STATUS_OK;
}

Status memory_check(const Request *request)
{
    const uint8_t *bytes = locate(request->data);
    if (!bytes) {
        return STATUS_BAD_ARGUMENT;
    }
    uint8_t report[MEMORY_RANGE_SIZE + CRC_SIZE];
    memcpy(report, request->data, MEMORY_RANGE_SIZE);
    bytes_put16(report + MEMORY_RANGE_SIZE, crc16(bytes, request->data[RANGE_SIZE]));
    telemetry_send(TM_MEMORY_CHECK, report, sizeof report);
    return STATUS_OK;
}
