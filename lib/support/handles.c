#include "support/handles.h"

#include "support/arena.h"
#include "support/message.h"
#include "support/signal_lock.h"

enum {
    /* Slots move in batches, which keeps the lock off the usual path and threads off each other's
     * cache lines. */
    BATCH = 16,
    /* The last index would make UINT32_MAX an id. */
    USABLE_SLOTS = HANDLE_INDEX_MASK + 1 - BATCH
};

char *handle_blocks[SLOT_BLOCKS];

static struct signal_lock lock;
static struct handle_slot *pool;
static uint32_t slots_made;

static void move_first(struct handle_slot **from, struct handle_slot **to) {
    struct handle_slot *slot = *from;
    *from = slot->next_free;
    slot->next_free = *to;
    *to = slot;
}

static void make_batch(size_t slot_size) {
    if (slots_made == USABLE_SLOTS) {
        message_once("more than 4,000,000 sections and ranges exist at once; new ones are dropped. "
                     "Destroy those that are no longer used");
        return;
    }
    char **block = &handle_blocks[slots_made / SLOTS_PER_BLOCK];
    char *slots = *block ? *block : arena_allocate(SLOTS_PER_BLOCK * slot_size);
    for (size_t i = 0; slots && i < BATCH; i++, slots_made++) {
        struct handle_slot *slot = (void *)(slots + slots_made % SLOTS_PER_BLOCK * slot_size);
        STORE(slot->handle, slots_made ^ HANDLE_INDEX_MASK);
        slot->next_free = pool;
        pool = slot;
    }
    STORE_RELEASE(*block, slots);
}

COLD bool handles_refill(struct spare_slots *spares, size_t slot_size) {
    signal_lock_take(&lock);
    if (!pool)
        make_batch(slot_size);
    for (spares->count = 0; pool && spares->count < MOST_SPARE_SLOTS / 4; spares->count++)
        move_first(&pool, &spares->first);
    signal_lock_release(&lock);
    return spares->first;
}

COLD void handles_share(struct spare_slots *spares) {
    if (!spares->first)
        return;
    signal_lock_take(&lock);
    while (spares->first)
        move_first(&spares->first, &pool);
    spares->count = 0;
    signal_lock_release(&lock);
}

void handles_forked(void) {
    if (signal_lock_break(&lock))
        pool = NULL;
}
