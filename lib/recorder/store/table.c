#include "recorder/store/table.h"

#include "recorder/store/arena.h"

struct table table_empty(void) {
    static void *no_entry;
    return (struct table){.slots = &no_entry};
}

static void place(const struct table *table, void *entry) {
    uint64_t at = *(const uint64_t *)entry;
    while (table->slots[at & table->mask])
        at++;
    table->slots[at & table->mask] = entry;
}

/* At most a quarter full, so that the first probe nearly always hits. */
uint32_t table_slots_after_add(const struct table *table) {
    uint32_t slots = table->mask + 1;
    return 4 * table->count < table->mask ? slots : slots == 1 ? 16 : 2 * slots;
}

bool table_add(struct table *table, void *entry) {
    struct table grown = {.mask = table_slots_after_add(table) - 1, .count = table->count};
    if (grown.mask > table->mask) {
        grown.slots = arena_allocate(((size_t)grown.mask + 1) * sizeof *grown.slots);
        if (!grown.slots)
            return false;
        for (size_t i = 0; i <= table->mask; i++)
            if (table->slots[i])
                place(&grown, table->slots[i]);
        *table = grown;
    }
    place(table, entry);
    table->count++;
    return true;
}
