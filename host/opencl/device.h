/* host/opencl/device.h: the OpenCL devices, and the kernel on one of them.
 * One thread at a time may use a Device. */
#pragma once
#include "base/array.h"
#include "base/error.h"
#include "kernels/propagate.h"

typedef struct {
    void *id;
    char name[200], platform[200];
    const char *kind; /* "gpu", "cpu" or "other" */
    uint32_t units;
    uint64_t memory;
} DeviceInfo;

typedef ARRAY(DeviceInfo) DeviceList;

/* GPUs come first. Empty where there is no OpenCL. The caller frees it with ARRAY_FREE. */
DeviceList device_list(void);

typedef struct Device Device;

/* Builds the kernel. NULL on failure. */
Device *device_open(const DeviceInfo *info, Error *err);
void device_close(Device *device); /* accepts NULL */

/* Like a PropagateTile for each tile: the factors and results of one follow those of another. */
bool device_propagate(Device *device, const Propagation *propagation, const Tile *factors,
                      uint32_t tiles, Tile *results, Error *err);
