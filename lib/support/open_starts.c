#include "support/open_starts.h"

#include "support/arena.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 4,
    BYTES_PER_START = sizeof(struct open_start) + sizeof(uint32_t)
};

/* It holds 1 + the position of its newest start, whose `newer` is its oldest; or 0. */
static uint32_t *bucket_of(const struct open_starts *set, uint32_t id) {
    return (uint32_t *)(set->items + set->capacity) + (id & (set->capacity - 1));
}

static void link_start(struct open_starts *set, uint32_t at) {
    struct open_start *items = set->items;
    uint32_t *bucket = bucket_of(set, items[at].id);
    if (!*bucket) {
        items[at].older = items[at].newer = at;
        *bucket = at + 1;
        return;
    }
    uint32_t newest = *bucket - 1;
    uint32_t older = newest;
    if (set->is_ordered_by_time && items[newest].time > items[at].time) {
        do
            older = items[older].older;
        while (older != newest && items[older].time > items[at].time);
    } else {
        *bucket = at + 1;
    }
    items[at].older = older;
    items[at].newer = items[older].newer;
    items[items[older].newer].older = at;
    items[older].newer = at;
}

/* The newest start in the id's bucket, or NULL. */
static struct open_start *index_and_find(struct open_starts *set, uint32_t id) {
    for (; set->indexed < set->count; set->indexed++)
        if (set->items[set->indexed].id)
            link_start(set, set->indexed);
    uint32_t number = set->count ? *bucket_of(set, id) : 0;
    return number ? &set->items[number - 1] : NULL;
}

struct open_start *open_starts_newest(struct open_starts *set, uint32_t id) {
    struct open_start *newest = index_and_find(set, id);
    struct open_start *start = newest;
    while (start && start->id != id)
        if ((start = &set->items[start->older]) == newest)
            return NULL;
    return start;
}

static struct open_start *next_of(const struct open_starts *set, const struct open_start *start,
                                  uint32_t id) {
    const struct open_start *newest = &set->items[*bucket_of(set, id) - 1];
    while (start != newest) {
        struct open_start *next = &set->items[start->newer];
        if (next->id == id)
            return next;
        start = next;
    }
    return NULL;
}

struct open_start *open_starts_oldest(struct open_starts *set, uint32_t id) {
    const struct open_start *newest = index_and_find(set, id);
    struct open_start *oldest = newest ? &set->items[newest->newer] : NULL;
    return !oldest || oldest->id == id ? oldest : next_of(set, oldest, id);
}

struct open_start *open_starts_newer(const struct open_starts *set,
                                     const struct open_start *start) {
    return next_of(set, start, start->id);
}

void open_starts_remove(struct open_starts *set, struct open_start *start) {
    struct open_start *items = set->items;
    uint32_t at = (uint32_t)(start - items);
    uint32_t *bucket = bucket_of(set, start->id);
    start->id = 0;
    if (at < set->indexed) {
        items[start->older].newer = start->newer;
        items[start->newer].older = start->older;
        if (*bucket == at + 1)
            *bucket = start->older == at ? 0 : start->older + 1;
    }
    while (set->count && !items[set->count - 1].id)
        open_starts_drop_last(set);
    set->indexed = set->indexed < set->count ? set->indexed : set->count;
}

void open_starts_repair(struct open_starts *set) {
    if (!set->items)
        return;
    memset(bucket_of(set, 0), 0, set->capacity * sizeof(uint32_t));
    set->indexed = 0;
    uint32_t kept = 0;
    for (uint32_t at = 0; at < set->count; at++) {
        struct open_start start = set->items[at];
        set->items[at].id = 0;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        if (start.id)
            set->items[kept++] = start;
    }
    STORE(set->count, kept);
}

COLD bool open_starts_make_room(struct open_starts *set) {
    open_starts_repair(set);
    if (2 * set->count < set->capacity)
        return true;
    uint32_t capacity = set->capacity ? 2 * set->capacity : FIRST_CAPACITY;
    struct open_start *items = arena_allocate((size_t)capacity * BYTES_PER_START);
    if (!items)
        return set->count < set->capacity;
    struct open_starts old = *set;
    set->items = old.count ? memcpy(items, old.items, old.count * sizeof *items) : items;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    set->capacity = capacity;
    arena_release(old.items, (size_t)old.capacity * BYTES_PER_START);
    return true;
}
