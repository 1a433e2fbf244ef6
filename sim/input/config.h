/* sim/input/config.h: a Fuzzware-style config.yml. Immutable once loaded. */
#pragma once
#include "sim/input/map.h"

/* The caller owns the result. On failure, returns NULL and fills err. */
Config *config_load(const char *path, Error *err);
void config_free(Config *config); /* accepts NULL */

/* Writes a config that gives the same map, and places the image in the same way, when loaded. */
bool config_write(const char *path, const MemoryMap *map, const Image *image, Error *err);
