/* Handles for sections, ranges and kernels. A handle is a generation above a slot's index, so a
 * stale or invented one matches nothing. Its low 32 bits are an id that no other live handle has,
 * and that is never 0 or UINT32_MAX.
 *
 * A library has one table. Its slots begin with a struct handle_slot, and all have one size. */
#ifndef LAPSE_SUPPORT_HANDLES_H
#define LAPSE_SUPPORT_HANDLES_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HANDLE_INDEX_BITS = 22,
    HANDLE_INDEX_MASK = (1 << HANDLE_INDEX_BITS) - 1,
    SLOTS_PER_BLOCK = 512,
    SLOT_BLOCKS = (HANDLE_INDEX_MASK + 1) / SLOTS_PER_BLOCK,
    MOST_SPARE_SLOTS = 256
};

struct handle_slot {
    uint64_t handle; /* with its index inverted while the slot is free */
    struct handle_slot *next_free;
};

/* One thread's free slots. All zero is empty. */
struct spare_slots {
    struct handle_slot *first;
    size_t count;
};

extern HIDDEN char *handle_blocks[SLOT_BLOCKS];

/* The slot with this index, whatever it holds. NULL if there is none. */
ALWAYS_INLINE struct handle_slot *handle_slot_at(uint64_t handle, size_t slot_size) {
    uint32_t index = handle & HANDLE_INDEX_MASK;
    char *block = LOAD_ACQUIRE(handle_blocks[index / SLOTS_PER_BLOCK]);
    return LIKELY(block) ? (void *)(block + index % SLOTS_PER_BLOCK * slot_size) : NULL;
}

/* These two return NULL unless the handle, or the id, is live. */
ALWAYS_INLINE void *handle_find(uint64_t handle, size_t slot_size) {
    struct handle_slot *slot = handle_slot_at(handle, slot_size);
    return LIKELY(slot && LOAD_ACQUIRE(slot->handle) == handle) ? slot : NULL;
}

ALWAYS_INLINE void *handle_find_id(uint32_t id, size_t slot_size) {
    struct handle_slot *slot = handle_slot_at(id, slot_size);
    return LIKELY(slot && (uint32_t)LOAD_ACQUIRE(slot->handle) == id) ? slot : NULL;
}

bool handles_refill(struct spare_slots *spares, size_t slot_size);
/* Hands all of a thread's spare slots to the others. */
void handles_share(struct spare_slots *spares);
/* In a forked child. */
void handles_forked(void);

/* A free slot, to be filled and then opened. NULL, with a message, if none can be had. */
ALWAYS_INLINE void *handle_take(struct spare_slots *spares, size_t slot_size) {
    if (UNLIKELY(!spares->first) && !handles_refill(spares, slot_size))
        return NULL;
    struct handle_slot *slot = spares->first;
    spares->first = slot->next_free;
    spares->count -= spares->count > 0;
    return slot;
}

ALWAYS_INLINE uint64_t handle_open(struct handle_slot *slot) {
    const uint64_t generation = HANDLE_INDEX_MASK + 1;
    uint64_t handle = (LOAD(slot->handle) ^ HANDLE_INDEX_MASK) + generation;
    if (UNLIKELY((uint32_t)handle < generation))
        handle += generation;
    STORE_RELEASE(slot->handle, handle);
    return handle;
}

/* Makes the handle stale. Of threads that race to do so, only one gets true. */
ALWAYS_INLINE bool handle_close(struct handle_slot *slot, uint64_t handle) {
    return __atomic_compare_exchange_n(&slot->handle, &handle, handle ^ HANDLE_INDEX_MASK, false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

/* For a closed slot. */
ALWAYS_INLINE void handle_give_back(struct spare_slots *spares, struct handle_slot *slot) {
    if (UNLIKELY(spares->count >= MOST_SPARE_SLOTS))
        handles_share(spares);
    slot->next_free = spares->first;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    spares->first = slot;
    spares->count++;
}

#endif
