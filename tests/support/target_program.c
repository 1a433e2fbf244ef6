#include "tests/support/target_program.h"

#include <inttypes.h>

#include "tests/support/scratch.h"

const char *target_program_build(const Target *target, const char *name, const char *text,
                                 uint64_t base)
{
    char flags[200] = "";
    for (const char *const *flag = target->clang_flags; *flag; flag++) {
        strncat(strncat(flags, " ", 2), *flag, sizeof flags - strlen(flags) - 2);
    }
    char *script = text_format("ENTRY(main) SECTIONS {\n"
                               "  .text %#" PRIx64 " : { *(.text*) *(.rodata*) *(.srodata*) }\n"
                               "  .data %#" PRIx64 " : { *(.data* .sdata* .bss* .sbss*) }\n"
                               "}\n",
                               base, base + 0x2000);
    scratch_write("target.ld", script);
    scratch_write(name, text);
    char *elf = text_format("%s-%s.elf", name, target->name);
    if (scratch_shell("'%s' %s -ffreestanding -fno-pic -O2 -c %s -o target.o && "
                      "ld.lld-19 -T target.ld target.o -o %s",
                      CROSS_CC, flags, name, elf)) {
        fail_msg("cannot build for %s:\n%s", target->name, scratch_read("stderr"));
    }
    const char *path = scratch_path(elf);
    free(elf);
    free(script);
    return path;
}

TargetProgram *target_program_load(const char *path, Limits limits)
{
    const char *output = "output";
    const CampaignSettings settings = {.folder = scratch_path("unused"),
                                       .firmware = {&path, 1},
                                       .end = "done",
                                       .outputs = {&output, 1}};
    TargetProgram *program = alloc_zeroed(1, sizeof *program);
    Error err;
    if (!plan_load(&program->plan, &settings, &err) ||
        !reference_record(&program->reference, &program->plan.flavors.items->firmware,
                          program->plan.flavors.items->cases.items, limits, &err)) {
        fail_msg("%s: %s", path, err.what);
    }
    return program;
}

void target_program_free(TargetProgram *program)
{
    if (program) {
        reference_free(&program->reference);
        plan_free(&program->plan);
        free(program);
    }
}
