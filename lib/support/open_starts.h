/* The starts of sections that have not been stopped, in the order in which they came. Most stops
 * are of the newest. For the others the starts are indexed by id, so that each takes constant time.
 */
#ifndef LAPSE_SUPPORT_OPEN_STARTS_H
#define LAPSE_SUPPORT_OPEN_STARTS_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct open_start {
    uint32_t id;           /* 0 once it is removed */
    uint32_t older, newer; /* positions, in the ring of its bucket */
    uint64_t time;         /* across threads, the least is the oldest */
    /* These are the user's. */
    void *subject;
    uint64_t value;
    uint32_t flags, thread;
};

/* All zero is empty. Pointers to starts go stale at the next open_starts_next. */
struct open_starts {
    struct open_start *items; /* the buckets follow them */
    uint32_t count, capacity; /* other threads may peek at the count */
    uint32_t indexed;
    bool is_ordered_by_time; /* for a set that several threads' starts are moved to */
};

bool open_starts_make_room(struct open_starts *set);

/* The start to fill in before open_starts_add. NULL if memory has run out. */
ALWAYS_INLINE struct open_start *open_starts_next(struct open_starts *set) {
    return LIKELY(set->count < set->capacity) || open_starts_make_room(set)
               ? &set->items[set->count]
               : NULL;
}

ALWAYS_INLINE void open_starts_add(struct open_starts *set) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    STORE(set->count, set->count + 1);
}

/* The usual stop: the last start, if it is of this section and open_starts_drop_last may remove it.
 * Else NULL. */
ALWAYS_INLINE struct open_start *open_starts_last(const struct open_starts *set, uint32_t id) {
    return LIKELY(set->count > set->indexed && set->items[set->count - 1].id == id)
               ? &set->items[set->count - 1]
               : NULL;
}

ALWAYS_INLINE void open_starts_drop_last(struct open_starts *set) {
    STORE(set->count, set->count - 1);
}

/* Among the starts of one section. NULL if there is none. */
struct open_start *open_starts_newest(struct open_starts *set, uint32_t id);
struct open_start *open_starts_oldest(struct open_starts *set, uint32_t id);
/* For a start that one of these three has returned. */
struct open_start *open_starts_newer(const struct open_starts *set, const struct open_start *start);
void open_starts_remove(struct open_starts *set, struct open_start *start);
/* Makes the set sound after a jump out of any of these functions. */
void open_starts_repair(struct open_starts *set);

#endif
