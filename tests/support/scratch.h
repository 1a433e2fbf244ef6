/* tests/support/scratch.h: cmocka, a folder that goes away at exit, and shell commands in it. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Returned strings live until exit. */
const char *scratch_path(const char *name);
const char *scratch_write(const char *name, const char *text); /* returns the path */
const char *scratch_read(const char *name);

/* Runs in the scratch folder and returns the exit status. Output goes to "stdout" and "stderr". */
int scratch_shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

void assert_contains(const char *text, const char *part);
