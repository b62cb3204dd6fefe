#include "support/map.h"

#include "support/hash.h"

#include <stdlib.h>

static size_t home_of(const struct map *map, uint64_t key) {
    return hash_word(key) & (map->capacity - 1);
}

/* The key's entry, or the free one where it belongs. */
static struct map_entry *find(const struct map *map, uint64_t key) {
    size_t at = home_of(map, key);
    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static bool grow(struct map *map) {
    struct map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *find(&grown, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = grown;
    return true;
}

uint64_t map_get(const struct map *map, uint64_t key) {
    return map->count ? find(map, key)->value : 0;
}

bool map_put(struct map *map, uint64_t key, uint64_t value) {
    if (2 * map->count >= map->capacity && !grow(map))
        return false;
    struct map_entry *entry = find(map, key);
    map->count += !entry->value;
    *entry = (struct map_entry){key, value};
    return true;
}

uint64_t map_remove(struct map *map, uint64_t key) {
    struct map_entry *entry = map->count ? find(map, key) : NULL;
    if (!entry || !entry->value)
        return 0;
    uint64_t value = entry->value;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(entry - map->entries);
    /* Pull back each later entry that a search would no longer reach across the hole. */
    for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
        if (((at - home_of(map, map->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].value = 0;
    map->count--;
    return value;
}

void map_free(struct map *map) {
    free(map->entries);
    *map = (struct map){0};
}
