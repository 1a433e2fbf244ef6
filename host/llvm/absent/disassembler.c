#include "host/llvm/disassembler.h"

Disassembler *disassembler_new(const char *triple, const char *cpu, const char *features,
                               Error *err)
{
    (void)triple, (void)cpu, (void)features;
    error_set(err, ERR_OTHER, "install llvm-19-dev, and build again",
              "this flipmeter was built without LLVM, so it cannot disassemble");
    return NULL;
}

void disassembler_free(Disassembler *disassembler)
{
    (void)disassembler;
}

Disassembly disassembler_read(Disassembler *disassembler, const uint8_t *bytes, size_t size,
                              uint64_t address)
{
    (void)disassembler, (void)bytes, (void)size, (void)address;
    return (Disassembly){0};
}
