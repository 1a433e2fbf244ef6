#include "base/random.h"
#include "host/llvm/internal.h"

struct ValueEntry {
    const void *key;
    uint32_t number;
};

static struct ValueEntry *find(const ValueMap *map, const void *key)
{
    size_t i = random_mix((uintptr_t)key) % map->capacity;
    while (map->entries[i].key && map->entries[i].key != key) {
        i = (i + 1) % map->capacity;
    }
    return &map->entries[i];
}

static void grow(ValueMap *map)
{
    ValueMap larger = {.count = map->count, .capacity = 2 * map->capacity + 64};
    larger.entries = alloc_zeroed(larger.capacity, sizeof *larger.entries);
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].key) {
            *find(&larger, map->entries[i].key) = map->entries[i];
        }
    }
    free(map->entries);
    *map = larger;
}

void value_map_set(ValueMap *value_map, const void *key, uint32_t number)
{
    if (2 * value_map->count >= value_map->capacity) {
        grow(value_map);
    }
    struct ValueEntry *entry = find(value_map, key);
    value_map->count += !entry->key;
    *entry = (struct ValueEntry){key, number};
}

uint32_t value_map_get(const ValueMap *value_map, const void *key)
{
    const struct ValueEntry *entry = value_map->capacity ? find(value_map, key) : NULL;
    return entry && entry->key ? entry->number : IR_NONE;
}

void value_map_clear(ValueMap *value_map)
{
    free(value_map->entries);
    *value_map = (ValueMap){0};
}
