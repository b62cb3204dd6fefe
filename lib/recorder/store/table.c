#include "recorder/store/table.h"

#include "support/arena.h"

static void place(const struct table *table, const void *entry, uint64_t hash) {
    uint64_t at = hash;
    while (table->slots[at & table->mask])
        at++;
    STORE_RELEASE(table->slots[at & table->mask], (hash & ~TABLE_POINTER_MASK) | (uintptr_t)entry);
}

/* A small table is kept emptier, so that the first probe nearly always hits. */
static bool is_crowded(const struct table *table) {
    return table->mask < 4096 ? 4 * table->count >= table->mask
                              : table->count >= table->mask / 8 * 5;
}

static void release_slots(const struct table *table) {
    arena_release(table->slots, table->mask ? (table->mask + 1) * sizeof *table->slots : 0);
}

bool table_add(struct table *table, const void *entry, uint64_t (*hash_of)(const void *entry)) {
    if (is_crowded(table)) {
        struct table old = *table;
        struct table grown = {.mask = old.mask ? 2 * old.mask + 1 : 7};
        if (!(grown.slots = arena_allocate(((size_t)grown.mask + 1) * sizeof *grown.slots)))
            return false;
        TABLE_EACH (const void, moved, old)
            place(&grown, moved, hash_of(moved));
        STORE_RELEASE(table->slots, grown.slots);
        STORE_RELEASE(table->mask, grown.mask);
        release_slots(&old);
    }
    place(table, entry, hash_of(entry));
    table->count++;
    return true;
}

void table_release(struct table *table) {
    release_slots(table);
    STORE(table->mask, 0);
    table->count = 0;
}
