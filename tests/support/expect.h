/* tests/support/expect.h: holds every engine to an outcome that was worked out on paper. */
#pragma once
#include "tests/support/program.h"

/* A site. Places are symbols or addresses, and bits count upward from the byte that they name. */
typedef struct {
    const char *pc;
    uint32_t bit;
    const char *loaded; /* NULL for a fetch */
    uint32_t visit;
    bool transient;
} Choice;

void expect_outcome(const Program *program, Choice choice, Verdict verdict, uint8_t flags);
