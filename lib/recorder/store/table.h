/* A hash table of pointers to arena structs that begin with their hash. Nothing is removed. */
#ifndef LAPSE_RECORDER_STORE_TABLE_H
#define LAPSE_RECORDER_STORE_TABLE_H

#include <stdbool.h>
#include <stdint.h>

struct table {
    void **slots;
    uint32_t mask, count;
};

/* Sets `entry` to the first candidate for `hash` that meets `condition`, or to NULL. */
#define TABLE_FIND(entry, table, hash, condition)                                                  \
    for (uint64_t at_ = (hash);                                                                    \
         ((entry) = (table).slots[at_ & (table).mask]) && UNLIKELY(!(condition)); at_++)           \
    continue

struct table table_empty(void);
uint32_t table_slots_after_add(const struct table *table);
/* False if memory has run out. */
bool table_add(struct table *table, void *entry);

#endif
