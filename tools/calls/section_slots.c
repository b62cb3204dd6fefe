#include "calls/section_slots.h"

#include "recorder/store/arena.h"
#include "recorder/store/spool_writer.h"
#include "support/message.h"

enum {
    SLOT_INDEX_BITS = 22,
    SLOT_BLOCK_BITS = 12,
    SLOT_BLOCKS = 1 << (SLOT_INDEX_BITS - SLOT_BLOCK_BITS),
    BLOCK_SLOTS = 1 << SLOT_BLOCK_BITS,
    /* Slots move between a thread and the pool in batches, which keeps the lock off the usual path
     * and threads off each other's cache lines. */
    BATCH = 16,
    /* The last block would hold NO_SECTION's index. */
    USABLE_SLOTS = (SLOT_BLOCKS - 1) * BLOCK_SLOTS,
};

static struct section_slot *slot_blocks[SLOT_BLOCKS];
static struct section_slot *pool;
static uint32_t slots_made;

struct section_slot *slot_of(uint32_t id) {
    struct section_slot *block =
        LOAD_ACQUIRE(slot_blocks[id >> SLOT_BLOCK_BITS & (SLOT_BLOCKS - 1)]);
    if (UNLIKELY(!block || !id))
        return NULL;
    struct section_slot *slot = &block[id & ((1 << SLOT_BLOCK_BITS) - 1)];
    return LIKELY((uint32_t)LOAD_ACQUIRE(slot->key) == id) ? slot : NULL;
}

static void push(struct section_slot **list, struct section_slot *slot) {
    slot->next_free = *list;
    *list = slot;
}

static struct section_slot *pop(struct section_slot **list) {
    struct section_slot *slot = *list;
    *list = slot->next_free;
    return slot;
}

static struct section_slot *make(void) {
    if (slots_made == USABLE_SLOTS) {
        message_once("more than 4,000,000 sections exist at once; new ones are counted and "
                     "dropped. Destroy sections that are done with");
        return NULL;
    }
    struct section_slot **block = &slot_blocks[slots_made / BLOCK_SLOTS];
    if (!*block)
        STORE_RELEASE(*block, arena_allocate(BLOCK_SLOTS * sizeof **block));
    if (!*block)
        return NULL;
    struct section_slot *slot = *block + slots_made % BLOCK_SLOTS;
    slot->last_key = slots_made++;
    return slot;
}

COLD static bool refill(struct thread *thread) {
    record_lock();
    for (; thread->free_slot_count < BATCH; thread->free_slot_count++) {
        struct section_slot *slot = pool ? pop(&pool) : make();
        if (!slot)
            break;
        push(&thread->free_slots, slot);
    }
    record_unlock();
    return thread->free_slots;
}

struct section_slot *slot_claim(struct thread *thread, struct name *name) {
    if (UNLIKELY(!thread->free_slots) && !refill(thread)) {
        spool_count_dropped(thread->id);
        return NULL;
    }
    struct section_slot *slot = pop(&thread->free_slots);
    thread->free_slot_count--;
    /* Generation 0 is skipped, so that no small number is an id. */
    const uint32_t generation = 1U << SLOT_INDEX_BITS;
    slot->last_key += generation;
    if ((uint32_t)slot->last_key < generation)
        slot->last_key += generation;
    STORE(slot->name, name);
    STORE(slot->user, thread);
    STORE_RELEASE(slot->key, slot->last_key);
    return slot;
}

COLD void slots_give_back(struct thread *thread) {
    record_lock();
    while (thread->free_slots)
        push(&pool, pop(&thread->free_slots));
    thread->free_slot_count = 0;
    record_unlock();
}

void slot_release(struct thread *thread, struct section_slot *slot) {
    if (UNLIKELY(thread->free_slot_count >= 4 * BATCH))
        slots_give_back(thread);
    push(&thread->free_slots, slot);
    thread->free_slot_count++;
}
