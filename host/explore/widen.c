#include "host/explore/widen.h"

#include <stdio.h>
#include <string.h>

enum { MOST_ADDITIONS = 128, FIELD_REACH = 256 /* from a constant pointer to a field behind it */ };

static bool is_named_in(const Image *image, uint32_t address)
{
    ARRAY_EACH (segment, &image->segments) {
        for (uint64_t at = -segment->address % 4; at + 4 <= segment->size; at += 4) {
            uint32_t word;
            memcpy(&word, segment->bytes + at, sizeof word);
            if (address - word < FIELD_REACH && word != image->initial_sp) {
                return true;
            }
        }
    }
    return false;
}

static bool has_interrupts(const Input *input)
{
    ARRAY_EACH (draw, input) {
        if (draw->stream == STREAM_IRQ || draw->stream == STREAM_PREEMPT) {
            return true;
        }
    }
    return false;
}

static bool came_as_input(const Input *input, uint32_t address)
{
    enum { RECENT_DRAWS = 16 };
    for (size_t i = input->count - MIN_OF(input->count, RECENT_DRAWS); i < input->count; i++) {
        if (address - input->items[i].value < FIELD_REACH) {
            return true;
        }
    }
    return false;
}

/* Small numbers of either sign are null pointers, and are all over any image. */
static bool is_near_null(uint32_t address)
{
    enum { REACH = 0x10000 };
    return address + REACH < 2 * REACH;
}

/* A buffer or a stack that overflows leaves its region at the same address every time. */
static bool is_near_memory(const MemoryMap *map, uint32_t address)
{
    ARRAY_EACH (region, map) {
        if (region->kind != REGION_MMIO &&
            (uint64_t)address + FIELD_REACH - region->base < region->size + 2 * FIELD_REACH) {
            return true;
        }
    }
    return false;
}

/* An address that stays the same whatever the input is no wild pointer. */
static bool keeps_coming(Sightings *sightings, const Run *run, Origin origin)
{
    enum { VARIED_WEIGHT = 1, FRESH_WEIGHT = 32, ENOUGH = 4 * FRESH_WEIGHT };
    size_t at = 0;
    while (at < sightings->count && sightings->items[at].pc != run->pc) {
        at++;
    }
    if (at == sightings->count) {
        ARRAY_PUSH(sightings, (Sighting){.pc = run->pc});
    }
    Sighting *sighting = &sightings->items[at];
    if (sighting->address != run->fault_address) {
        *sighting = (Sighting){run->pc, run->fault_address, 0};
    }
    sighting->weight += origin == ORIGIN_VARIED ? VARIED_WEIGHT : FRESH_WEIGHT;
    return sighting->weight >= ENOUGH;
}

bool widen_after(Additions *additions, Sightings *sightings, const MemoryMap *map,
                 const Firmware *firmware, const Run *run, Origin origin)
{
    const uint32_t address = run->fault_address;
    if ((run->stop != STOP_BAD_READ && run->stop != STOP_BAD_WRITE) || map_find(map, address) ||
        address - MAP_PRIVATE_BASE < MAP_PRIVATE_SIZE || is_near_null(address) ||
        came_as_input(&run->input, address) || additions->count == MOST_ADDITIONS) {
        return false;
    }
    /* Start-up on plain values has had no input that could have bent a pointer. */
    const bool is_start_up = origin == ORIGIN_PLAIN && !has_interrupts(&run->input);
    if (!is_start_up &&
        (is_near_memory(firmware->map, address) ||
         !(keeps_coming(sightings, run, origin) || is_named_in(firmware->image, address)))) {
        return false;
    }
    /* What is read before it is written comes from outside. */
    const bool is_input = run->stop == STOP_BAD_READ;
    Region region = {.base = address & ~(MAP_PAGE - 1U),
                     .size = MAP_PAGE,
                     .kind = is_input ? REGION_MMIO : REGION_RAM};
    snprintf(region.name, sizeof region.name, "%s_added_%08x", is_input ? "mmio" : "ram",
             (uint32_t)region.base);
    ARRAY_PUSH(additions, (Addition){region, run->pc, address});
    return true;
}

static int compare_bases(const void *left, const void *right)
{
    const Region *a = left, *b = right;
    return (a->base > b->base) - (a->base < b->base);
}

void widen_map(MemoryMap *map, const MemoryMap *base, const Additions *additions)
{
    map->count = 0;
    ARRAY_EACH (region, base) {
        ARRAY_PUSH(map, *region);
    }
    ARRAY_EACH (addition, additions) {
        ARRAY_PUSH(map, addition->region);
    }
    qsort(map->items, map->count, sizeof(Region), compare_bases);
}

static bool is_from_image(const Firmware *firmware)
{
    MemoryMap own;
    Error ignored;
    bool same =
        map_build(&own, &firmware->image, 1, NULL, &ignored) && own.count == firmware->map->count;
    for (size_t i = 0; same && i < own.count; i++) {
        const Region *given = &firmware->map->items[i];
        same = own.items[i].base == given->base && own.items[i].size == given->size &&
               own.items[i].kind == given->kind;
    }
    ARRAY_FREE(&own);
    return same;
}

void widen_flash_for_flavors(MemoryMap *map, const Firmware *firmware)
{
    enum { LEAST_ROOM = 16 << 10, MOST_ROOM = 1 << 20 };
    if (!is_from_image(firmware)) {
        return;
    }
    for (size_t i = 0; i + 1 < map->count; i++) {
        Region *region = &map->items[i];
        if (region->kind == REGION_FLASH) {
            const uint64_t room = MIN_OF(MAX_OF(region->size, LEAST_ROOM), MOST_ROOM);
            region->size = MIN_OF(region->size + room, region[1].base - region->base);
        }
    }
}
