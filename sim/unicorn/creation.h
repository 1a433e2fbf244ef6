/* sim/unicorn/creation.h: creating an instance of Unicorn writes its globals, up to the first
 * mapping. One thread at a time may be between these two calls. */
#pragma once

void unicorn_begin_creation(void);
void unicorn_end_creation(void);
