/* host/toolchain/embed.h: puts a file of the source tree into the program. */
#pragma once

/* Defines `const char name[]`, with a NUL at its end. The path is from the tree's root, and
 * cmake/targets.cmake must list it for this C file. */
/* NOLINTBEGIN(bugprone-macro-parentheses): name is declared. */
#define EMBED_TEXT(name, path)                                                                     \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" FLIPMETER_SOURCE_DIR "/" path "\"\n"     \
            ".byte 0\n.popsection");                                                               \
    extern const char name[] __attribute__((visibility("hidden")))
/* NOLINTEND(bugprone-macro-parentheses) */
