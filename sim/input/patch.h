/* sim/input/patch.h: the code that a config's handlers put into an image. Internal to sim/input. */
#pragma once
#include "sim/input/image.h"

/* Takes a name that starts with "native.". */
bool patch_is_known(const char *handler);
/* Writes the code for the hook's address into the image, and sets the hook's size. */
bool patch_apply(Image *image, Hook *patch, Error *err);
