/* examples/obc/firmware/service.h: what a telecommand's handler looks like. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "examples/obc/protocol.h"

typedef struct {
    Message message;
    const uint8_t *data;
    size_t size; /* within the service's limits */
} Request;

typedef struct {
    uint16_t message;
    uint8_t min_size, max_size;
    Status (*run)(const Request *request); /* called by the command task */
} Service;
