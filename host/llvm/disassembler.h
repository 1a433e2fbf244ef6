/* host/llvm/disassembler.h: machine code as text. One thread uses one Disassembler. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct Disassembler Disassembler;

typedef struct {
    uint32_t size;  /* 0 if the bytes are no instruction */
    char text[128]; /* the mnemonic, and any operands after one space */
} Disassembly;

/* Takes LLVM's names; cpu and features may be empty. NULL in a build without LLVM. */
Disassembler *disassembler_new(const char *triple, const char *cpu, const char *features,
                               Error *err);
void disassembler_free(Disassembler *disassembler); /* accepts NULL */
/* In Thumb code, an IT instruction sets the conditions of those read after it. */
Disassembly disassembler_read(Disassembler *disassembler, const uint8_t *bytes, size_t size,
                              uint64_t address);
