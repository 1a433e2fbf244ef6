/* host/harden/build.h: one build of the subject, plain or hardened, and what was measured of it.
 * It must not be moved, and the plain one must outlive the others. */
#pragma once
#include "host/harden/recipe.h"
#include "report/hardening.h"

typedef struct Build Build;

struct Build {
    const Build *plain;
    Recipe recipe;
    char *setting;
    uint64_t selected, vulnerable_selected;
    /* These are the plain build's own, or empty, where nothing was selected. */
    Module *module;
    Assessment assessment;
    Upsets upsets;
};

/* Both count the executed instructions; the second also checks that it computes what the plain one
 * does. The caller frees the build either way. */
bool build_plain(Build *build, const Subject *subject, Error *err);
bool build_hardened(Build *build, const Build *plain, Recipe recipe, Error *err);
/* Must come before the subject is freed; the scores last until build_free. */
void build_drop_module(Build *build);
void build_free(Build *build);

/* These two do nothing a second time. */
bool build_predict(Build *build, Error *err);
bool build_measure(Build *build, Error *err);

/* Writes FOLDER/NAME.elf, and if asked NAME.ll and NAME.o. */
bool build_write(const Build *build, const char *folder, const char *name, bool with_parts,
                 Error *err);

/* The plain build, where nothing was selected. */
static inline const Build *build_effective(const Build *build)
{
    return build->module ? build : build->plain;
}
