/* The core that an ELF file was built for, from the build attributes of the Arm and RISC-V ABIs. */
#include <ctype.h>
#include <string.h>

#include "sim/input/loader.h"

enum {
    TAG_FILE = 1,
    TAG_CPU_RAW_NAME = 4,
    TAG_CPU_NAME = 5,
    TAG_CPU_ARCH = 6,
    TAG_CPU_ARCH_PROFILE = 7,
    TAG_ARM_ISA_USE = 8,
    TAG_FP_ARCH = 10,
    TAG_COMPATIBILITY = 32,
};
enum {
    ARCH_V7 = 10,
    ARCH_V6_M = 11,
    ARCH_V6S_M = 12,
    ARCH_V7E_M = 13,
    ARCH_V8_M_BASELINE = 16,
    ARCH_V8_M_MAINLINE = 17,
    ARCH_V8_1_M = 21,
};
enum { FP_ARCH_V5 = 7 };

typedef struct {
    const uint8_t *at, *end;
} Cursor;

static size_t left(const Cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static uint32_t take_uleb128(Cursor *cursor)
{
    uint32_t value = 0;
    for (unsigned shift = 0; left(cursor) > 0; shift += 7) {
        const uint8_t byte = *cursor->at++;
        value |= shift < 32 ? (uint32_t)(byte & 0x7f) << shift : 0;
        if (byte < 0x80) {
            break;
        }
    }
    return value;
}

static void skip_string(Cursor *cursor)
{
    const uint8_t *nul = memchr(cursor->at, 0, left(cursor));
    cursor->at = nul ? nul + 1 : cursor->end;
}

/* A block's length counts itself and `before` earlier bytes. A damaged block is empty. */
static Cursor take_block(Cursor *cursor, size_t before)
{
    const size_t length = left(cursor) >= 4 ? layout_word(cursor->at) - before : 0;
    if (length < 4 || length > left(cursor)) {
        cursor->at = cursor->end;
        return *cursor;
    }
    cursor->at += length;
    return (Cursor){cursor->at - length + 4, cursor->at};
}

static void read_tags(Cursor cursor, uint32_t values[TAG_COMPATIBILITY])
{
    while (left(&cursor) > 0) {
        const uint32_t tag = take_uleb128(&cursor);
        if (tag == TAG_CPU_RAW_NAME || tag == TAG_CPU_NAME ||
            (tag > TAG_COMPATIBILITY && tag % 2)) {
            skip_string(&cursor);
            continue;
        }
        const uint32_t value = take_uleb128(&cursor);
        if (tag < TAG_COMPATIBILITY) {
            values[tag] = value;
        } else if (tag == TAG_COMPATIBILITY) {
            skip_string(&cursor);
        }
    }
}

static bool refuse(const char *architecture, Error *err)
{
    return error_set(err, ERR_INPUT,
                     "build for a Cortex-M0, M0+, M3, M4 or M7, such as with -mcpu=cortex-m4",
                     "it is built for %s, not for ARMv6-M, ARMv7-M or ARMv7E-M", architecture);
}

static bool choose_cpu(const uint32_t values[TAG_COMPATIBILITY], CpuModel *cpu, Error *err)
{
    const uint32_t profile = values[TAG_CPU_ARCH_PROFILE];
    if (profile != 0 && profile != 'M') {
        return refuse(
            profile == 'R' ? "an R-profile core (Cortex-R)" : "an A-profile core (Cortex-A)", err);
    }
    switch (values[TAG_CPU_ARCH]) {
    case 0:
        *cpu = CPU_UNKNOWN;
        return true;
    case ARCH_V6_M:
    case ARCH_V6S_M:
        *cpu = CPU_CORTEX_M0;
        return true;
    case ARCH_V7:
        *cpu = CPU_CORTEX_M3;
        return true;
    case ARCH_V7E_M:
        *cpu = values[TAG_FP_ARCH] >= FP_ARCH_V5 ? CPU_CORTEX_M7 : CPU_CORTEX_M4;
        return true;
    case ARCH_V8_M_BASELINE:
    case ARCH_V8_M_MAINLINE:
    case ARCH_V8_1_M:
        return refuse("ARMv8-M (Cortex-M23, M33 and later)", err);
    default:
        return refuse(values[TAG_CPU_ARCH] < ARCH_V7 ? "a classic Arm core (ARM7 to ARM11)"
                                                     : "ARMv8 or later",
                      err);
    }
}

static void read_public_tags(const uint8_t *bytes, size_t size, uint32_t values[TAG_COMPATIBILITY])
{
    static const char PUBLIC_VENDOR[] = "aeabi";
    Cursor vendors = {bytes + 1, bytes + size}; /* after the format's version */
    while (left(&vendors) > 0) {
        Cursor vendor = take_block(&vendors, 0);
        if (left(&vendor) < sizeof PUBLIC_VENDOR ||
            memcmp(vendor.at, PUBLIC_VENDOR, sizeof PUBLIC_VENDOR) != 0) {
            continue;
        }
        skip_string(&vendor);
        while (left(&vendor) > 0) {
            const uint8_t scope = *vendor.at++;
            const Cursor tags = take_block(&vendor, 1);
            if (scope == TAG_FILE) {
                read_tags(tags, values);
            }
        }
    }
}

bool attributes_read(const uint8_t *bytes, size_t size, CpuModel *cpu, Error *err)
{
    uint32_t values[TAG_COMPATIBILITY] = {0};
    read_public_tags(bytes, size, values);
    return choose_cpu(values, cpu, err);
}

bool attributes_name_arm32(const uint8_t *bytes, size_t size)
{
    uint32_t values[TAG_COMPATIBILITY] = {0};
    read_public_tags(bytes, size, values);
    const uint32_t profile = values[TAG_CPU_ARCH_PROFILE];
    return profile ? profile != 'M' : values[TAG_ARM_ISA_USE];
}

/* The architecture reads like "rv32i2p1_m2p0_zicsr2p0". */
uint32_t attributes_riscv_extensions(const uint8_t *bytes, size_t size)
{
    const uint8_t *name = memmem(bytes, size, "\5rv", 3), *end = bytes + size;
    uint32_t extensions = name ? 1U << ('i' - 'a') : 0;
    for (; name && end - name > 2 && *name; name++) {
        if (name[0] == '_' && islower(name[1]) && isdigit(name[2])) {
            extensions |= 1U << (name[1] - 'a');
        }
    }
    return extensions;
}
