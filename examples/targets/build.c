/* build TARGET OUTPUT SOURCE...: compiles and links an example with flipmeter's own toolchain. */
#include "base/array.h"
#include "host/toolchain/toolchain.h"

int main(int argc, char **argv)
{
    enum { FIRST_SOURCE = 3 };
    if (argc <= FIRST_SOURCE) {
        error_warn("usage: %s TARGET OUTPUT SOURCE...", argv[0]);
        return ERR_INPUT;
    }
    Error err = {0};
    const Target *target = target_find(argv[1], &err);
    Toolchain *toolchain = target ? toolchain_new(target, &err) : NULL;
    char **objects = alloc_zeroed((size_t)argc, sizeof *objects);
    bool built = toolchain;
    for (int i = 0; i < argc - FIRST_SOURCE && built; i++) {
        objects[i] = text_format("%s/%d.o", toolchain_folder(toolchain), i);
        const char *const arguments[] = {"-O2", "-g",       "-c", argv[FIRST_SOURCE + i],
                                         "-o",  objects[i], NULL};
        built = toolchain_clang(toolchain, arguments, &err);
    }
    if (!built || !toolchain_link(toolchain, (const char *const *)objects, argv[2], &err)) {
        error_print(&err);
    }
    for (char **object = objects; *object; object++) {
        free(*object);
    }
    free(objects);
    toolchain_free(toolchain);
    return (int)err.code;
}
