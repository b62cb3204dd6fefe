/* A hash table of pointers. Nothing is removed. One thread at a time adds; others may search
 * meanwhile, and can then miss an entry. */
#ifndef LAPSE_RECORDER_STORE_TABLE_H
#define LAPSE_RECORDER_STORE_TABLE_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A slot has a pointer under 16 bits of its hash, so that a search seldom reads a wrong entry. */
#define TABLE_POINTER_MASK ((UINT64_C(1) << 48) - 1)

/* All zero is empty. */
struct table {
    uint64_t *slots;
    uint32_t mask, count;
};

struct table_search {
    const uint64_t *slots;
    uint64_t mask, hash, at;
};

ALWAYS_INLINE struct table_search table_search(const struct table *table, uint64_t hash) {
    /* The mask first: a longer array is stored before its mask is. */
    uint64_t mask = LOAD_ACQUIRE(table->mask);
    return (struct table_search){mask ? LOAD_ACQUIRE(table->slots) : NULL, mask, hash, hash};
}

/* The next entry that may have the hash, or NULL. */
ALWAYS_INLINE void *table_next(struct table_search *search) {
    for (uint64_t slot; search->slots && search->at - search->hash <= search->mask &&
                        (slot = LOAD_ACQUIRE(search->slots[search->at++ & search->mask]));)
        if (LIKELY((slot ^ search->hash) <= TABLE_POINTER_MASK))
            return (void *)(slot & TABLE_POINTER_MASK);
    return NULL;
}

/* Sets `entry` to the first candidate for `hash` that meets `condition`, or to NULL. */
#define TABLE_FIND(entry, table, hash, condition)                                                  \
    for (struct table_search search_ = table_search(&(table), hash);                               \
         ((entry) = table_next(&search_)) && UNLIKELY(!(condition));)                              \
    continue

/* NOLINTBEGIN(bugprone-macro-parentheses): `entry` is being declared */
#define TABLE_EACH(type, entry, table)                                                             \
    for (size_t at_ = 0; (table).mask && at_ <= (table).mask; at_++)                               \
        for (type *entry = (void *)((table).slots[at_] & TABLE_POINTER_MASK); entry; entry = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

/* False if memory has run out. */
bool table_add(struct table *table, const void *entry, uint64_t (*hash_of)(const void *entry));
/* Empties it, and gives its memory back. */
void table_release(struct table *table);

#endif
