/* host/explore/interrupts.h: chooses which interrupt comes next. */
#pragma once
#include "host/explore/feed.h"
#include "sim/live.h"

/* For a core that idles: an enabled interrupt, or 0 if there is none. */
uint32_t interrupts_at_idle(Live *live, Feed *feed);
/* For a core that is busy: an interrupt that it would take at once, or 0. */
uint32_t interrupts_at_read(Live *live, Feed *feed);
