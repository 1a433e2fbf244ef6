/* Finds the vector table that the core starts from. */
#include <inttypes.h>
#include <string.h>

#include "sim/input/config_data.h"
#include "sim/input/loader.h"

enum { VECTOR_SP, VECTOR_RESET, VECTOR_NMI, VECTOR_HARD_FAULT };
enum { TABLE_ALIGNMENT = 128 }; /* the least that VTOR allows */

/* The reasons to take an address for the table, weakest first. */
typedef enum {
    EVIDENCE_NONE,
    EVIDENCE_STARTS_SEGMENT,
    EVIDENCE_ENTRY_UNALIGNED,
    EVIDENCE_LOOKS_RIGHT,
    EVIDENCE_ENTRY,
} Evidence;

/* Sections and symbols, without their leading dots and underscores. */
static const char *const TABLE_NAMES[] = {
    "isr_vector",   "isr_vectors",      "vectors",         "vector_table", "vectortable",
    "g_pfnVectors", "interrupt_vector", "exception_table", "intvec",       "intvecs",
};

bool vectors_is_table_name(const char *name)
{
    name += strspn(name, "._");
    for (size_t i = 0; i < COUNT_OF(TABLE_NAMES); i++) {
        if (strcasecmp(name, TABLE_NAMES[i]) == 0) {
            return true;
        }
    }
    return false;
}

/* 0 where the image has nothing. */
static uint32_t vector(const Image *image, uint64_t table, unsigned index)
{
    const uint8_t *bytes = image_bytes(image, table + 4 * index, 4);
    return bytes ? layout_word(bytes) : 0;
}

static bool is_handler(const Image *image, uint32_t word)
{
    return (word & 1) && image_segment_at(image, word - 1);
}

static bool is_plausible(const Image *image, uint64_t table)
{
    return layout_is_stack_top(vector(image, table, VECTOR_SP)) &&
           is_handler(image, vector(image, table, VECTOR_RESET));
}

static Evidence weigh(const Loader *loader, const Segment *segment, uint64_t table)
{
    const Image *image = loader->image;
    if (!is_plausible(image, table)) {
        return EVIDENCE_NONE;
    }
    const bool starts_segment = table == segment->address;
    const bool is_placed = starts_segment || table % TABLE_ALIGNMENT == 0;
    if (vector(image, table, VECTOR_RESET) == loader->entry) {
        return is_placed ? EVIDENCE_ENTRY : EVIDENCE_ENTRY_UNALIGNED;
    }
    if (table == image->segments.items[0].address ||
        (is_placed && is_handler(image, vector(image, table, VECTOR_NMI)) &&
         is_handler(image, vector(image, table, VECTOR_HARD_FAULT)))) {
        return EVIDENCE_LOOKS_RIGHT;
    }
    return starts_segment ? EVIDENCE_STARTS_SEGMENT : EVIDENCE_NONE;
}

/* Among equals the lowest wins, as a bootloader runs before its application. */
static bool scan(const Loader *loader, uint64_t *table)
{
    Evidence best = EVIDENCE_NONE;
    ARRAY_EACH (segment, &loader->image->segments) {
        const uint64_t end = segment->address + segment->size;
        for (uint64_t at = (segment->address + 3) & ~UINT64_C(3); at < end; at += 4) {
            const Evidence evidence = weigh(loader, segment, at);
            if (evidence > best) {
                best = evidence;
                *table = at;
            }
        }
    }
    return best != EVIDENCE_NONE;
}

static bool find_named(const Loader *loader, bool must_be_plausible, uint64_t *table)
{
    const Image *image = loader->image;
    ARRAY_EACH (address, &loader->named_tables) {
        *table = *address;
        if (must_be_plausible ? is_plausible(image, *table) : !!image_bytes(image, *table, 8)) {
            return true;
        }
    }
    return false;
}

static bool find_configured(const Loader *loader, uint64_t *table)
{
    const ConfigRegion *chosen = NULL;
    ARRAY_EACH (region, &loader->config->regions) {
        if (region->is_entry || (!chosen && region->ivt_offset.given)) {
            chosen = region;
        }
    }
    if (!chosen) {
        return false;
    }
    *table = config_load_address(chosen) + chosen->ivt_offset.value;
    return chosen->ivt_offset.given || is_plausible(loader->image, *table);
}

static bool override(const Image *image, const char *key, const char *text, uint32_t *value,
                     char **given, Error *err)
{
    *given = text ? text_format("%s", text) : NULL;
    uint64_t address = *value;
    if (text && !image_resolve(image, text, &address, NULL, err)) {
        return error_prefix(err, "the config's %s", key);
    }
    *value = (uint32_t)address;
    return true;
}

static bool check_start(const Loader *loader, bool was_found, Error *err)
{
    const Image *image = loader->image;
    const ConfigRegion *alias = views_alias_at(loader->config, image->reset_vector);
    if (alias) {
        return error_set(
            err, ERR_INPUT,
            "make the addresses that the code is linked for the memory, and the others "
            "its alias",
            "%s: the reset vector 0x%08" PRIx32 " is in the alias '%s', where no code "
            "can run",
            alias->where, image->reset_vector, alias->name);
    }
    const bool lacks_thumb_bit = layout_is_stack_top(image->initial_sp) && image->reset_vector &&
                                 image_segment_at(image, image->reset_vector);
    if (is_handler(image, image->reset_vector) && layout_is_stack_top(image->initial_sp & ~3U)) {
        return true;
    }
    return error_set(
        err, ERR_INPUT,
        lacks_thumb_bit
            ? "a reset vector is odd: in assembly, put .thumb_func before the reset handler"
            : "check that it is whole Cortex-M firmware, loaded where it was linked; a config can "
              "give the table's `ivt_offset`, or `entry_point` and `initial_sp`",
        "%s 0x%08" PRIx64 " gives the stack pointer 0x%08" PRIx32
        " and the reset vector 0x%08" PRIx32 ", which cannot start this image",
        was_found ? "the vector table at" : "no vector table was found; the first address",
        image->vector_table, image->initial_sp, image->reset_vector);
}

bool vectors_find(Loader *loader, Error *err)
{
    Image *image = loader->image;
    const Config *config = loader->config;
    ARRAY_EACH (symbol, &image->symbols) {
        if (vectors_is_table_name(symbol->name)) {
            ARRAY_PUSH(&loader->named_tables, symbol->address);
        }
    }
    uint64_t *table = &image->vector_table;
    image->table_from_config = find_configured(loader, table);
    const bool was_found = image->table_from_config || find_named(loader, true, table) ||
                           scan(loader, table) || find_named(loader, false, table);
    if (!was_found) {
        *table = image->segments.items[0].address;
    }
    image->initial_sp = vector(image, *table, VECTOR_SP);
    image->reset_vector = vector(image, *table, VECTOR_RESET);
    if (!override(image, "initial_sp", config->initial_sp, &image->initial_sp, &image->given_sp,
                  err) ||
        !override(image, "entry_point", config->entry_point, &image->reset_vector,
                  &image->given_entry, err)) {
        return false;
    }
    image->reset_vector |= config->entry_point != NULL;
    return check_start(loader, was_found, err);
}
