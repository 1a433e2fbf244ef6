#include "parameters.h"

#include "examples/common/bytes.h"
#include "telemetry.h"

static const struct {
    uint32_t min, max;
} limits[PARAMETER_COUNT] = {
    [PARAMETER_REPORT_PERIOD] = {2, 600},   [PARAMETER_FILTER_GAIN] = {0, 5000},
    [PARAMETER_BIAS_GAIN] = {0, 500},       [PARAMETER_DETUMBLE_GAIN] = {0, 20000},
    [PARAMETER_BATTERY_LOW] = {6000, 8000},
};

static volatile uint32_t values[PARAMETER_COUNT] = {
    [PARAMETER_REPORT_PERIOD] = 5,    [PARAMETER_FILTER_GAIN] = 1000, [PARAMETER_BIAS_GAIN] = 50,
    [PARAMETER_DETUMBLE_GAIN] = 5000, [PARAMETER_BATTERY_LOW] = 6600,
};

uint32_t parameter_value(Parameter parameter)
{
    return values[parameter];
}

Status parameter_report(const Request *request)
{
    uint8_t parameter = request->data[0];
    if (parameter >= PARAMETER_COUNT) {
        return STATUS_BAD_ARGUMENT;
    }
    uint8_t report[5];
    report[0] = parameter;
    bytes_put32(report + 1, values[parameter]);
    telemetry_send(TM_PARAMETER, report, sizeof report);
    return STATUS_OK;
}

Status parameter_set(const Request *request)
{
    uint8_t parameter = request->data[0];
    uint32_t value = bytes_get32(request->data + 1);
    if (parameter >= PARAMETER_COUNT || value < limits[parameter].min ||
        value > limits[parameter].max) {
        return STATUS_BAD_ARGUMENT;
    }
    values[parameter] = value;
    return STATUS_OK;
}
