/* A hash map from 64-bit keys to nonzero 64-bit values. All zero is empty. */
#ifndef LAPSE_SUPPORT_MAP_H
#define LAPSE_SUPPORT_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_entry {
    uint64_t key, value;
};

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

/* 0 if the key is absent. */
uint64_t map_get(const struct map *map, uint64_t key);
/* Adds or replaces. False if memory ran out. */
bool map_put(struct map *map, uint64_t key, uint64_t value);
/* Returns the value removed, or 0. */
uint64_t map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);

/* Numbers keys from 1 as they first come, as for places in a vector. 0 if memory ran out. */
static inline size_t map_number(struct map *map, uint64_t key) {
    uint64_t number = map_get(map, key);
    return number ? number : map_put(map, key, map->count + 1) ? map->count : 0;
}

static inline uint64_t map_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

#endif
