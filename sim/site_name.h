/* sim/site_name.h: a site as users read and type it: model,pc,visit,address,bit. Thread safe. */
#pragma once
#include "sim/sites.h"

typedef struct {
    char text[80];
} SiteName;

SiteName site_name(const Reference *reference, const Sites *sites, const Site *site);

/* Finds the chosen site of that name. Its addresses may be symbols, and more columns may follow, as
 * in a row of --flips. */
bool site_find(const Reference *reference, const Sites *sites, const char *name, bool transient,
               Site *site, Error *err);
