/* host/explore/folder.h: explore's output folder. A manifest there holds a hash of each file that
 * explore wrote, so that the next explore replaces those and nothing else. */
#pragma once
#include "host/explore/select.h"

#define FOLDER_CONFIG "config.yml"

/* Makes the folder. Fails if it cannot be written to, or if it holds a case or a config.yml that
 * explore did not write or that was changed since. */
bool folder_prepare(const char *folder, Error *err);

/* Replaces an earlier explore's files, once all the new ones are written. */
bool folder_write(const char *folder, const Selection *selection, const MemoryMap *map,
                  const Image *image, Error *err);

/* The file name of the case at that place, from 0. The caller frees it. */
char *folder_case_name(size_t place);
