/* Built once, without mitigations or LTO, as a toolchain's C library would be. */
#include "examples/common/runtime.h"

#include <stdint.h>

#include "examples/common/stm32f4.h"

typedef uint32_t __attribute__((may_alias)) Word;

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    uint8_t *out = to;
    const uint8_t *in = from;
    if (((uintptr_t)to | (uintptr_t)from) % sizeof(Word) == 0) {
        for (; size >= sizeof(Word); size -= sizeof(Word)) {
            *(Word *)out = *(const Word *)in;
            out += sizeof(Word);
            in += sizeof(Word);
        }
    }
    for (; size > 0; size--) {
        *out++ = *in++;
    }
    return to;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the compiler chooses these names. */
uint32_t __stack_chk_guard = 0x5e1fc300;
_Noreturn void __stack_chk_fail(void);

void __stack_chk_fail(void)
{
    REG(SCB_AIRCR) = AIRCR_RESET_REQUEST;
    for (;;) {
    }
}
/* NOLINTEND(bugprone-reserved-identifier) */
