/* host/explain/tell.h: a flip's story in words, with names, source lines and disassembly. */
#pragma once
#include <stdio.h>

#include "base/file.h"
#include "host/explain/story.h"

typedef struct {
    const char *site, *flavor, *case_name;
    const Reference *reference;
    const FileCopy *firmware;
    bool json;
} Telling;

void tell(const Story *story, const Telling *telling, FILE *out);
