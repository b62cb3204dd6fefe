/* What lies behind the handle of a section, range, kernel or fence. A handle is a generation in its
 * high half and an index in its low half, so a stale one matches nothing. */
#ifndef LAPSE_DISPATCH_SLOT_H
#define LAPSE_DISPATCH_SLOT_H

#include "dispatch/audience.h"
#include "dispatch/thread.h"

enum {
    SLOT_INDEX_BITS = 22,
    SLOT_INDEX_MASK = (1 << SLOT_INDEX_BITS) - 1,
    SLOTS_PER_CHUNK = 512,
    SLOT_CHUNKS = (SLOT_INDEX_MASK + 1) / SLOTS_PER_CHUNK,
    MOST_FREE_SLOTS = 256 /* on one thread */
};

/* Never unmapped. */
struct slot {
    _Alignas(CACHE_LINE) uint64_t handle; /* with SLOT_FREE while it is free */
    const struct audience *audience;      /* the tools whose `ids` are set */
    int64_t open; /* starts that no thread's tally holds, less stops without one; see pairing.h */
    uint64_t ids[LANES];
    int kind;        /* SLOT_SECTION, SLOT_RANGE or an enum span_kind */
    uint32_t device; /* of a kernel */
    /* A section keeps its description for tools that arrive later. */
    uint32_t category, line;
    bool has_attributes;
    const char *name, *file;
    char short_text[32];
    char *long_text; /* kept for the slot's next use */
    size_t long_capacity;
    struct slot *next_free, *next_batch;
};

enum {
    SLOT_SECTION = -1,
    SLOT_RANGE = -2
};

#define SLOT_FREE (UINT64_C(1) << 31)
#define SLOT_GENERATION (UINT64_C(1) << 32)

extern HIDDEN struct slot *slot_chunks[SLOT_CHUNKS];

/* The slot with this index, whatever it holds. NULL if there is none. */
ALWAYS_INLINE struct slot *slot_at(uint64_t handle) {
    uint32_t index = handle & SLOT_INDEX_MASK;
    struct slot *chunk = LOAD_ACQUIRE(slot_chunks[index / SLOTS_PER_CHUNK]);
    return LIKELY(chunk) ? &chunk[index % SLOTS_PER_CHUNK] : NULL;
}

/* NULL if the handle is 0 or stale. */
ALWAYS_INLINE struct slot *slot_find(uint64_t handle) {
    struct slot *slot = slot_at(handle);
    return LIKELY(handle && slot && LOAD_ACQUIRE(slot->handle) == handle) ? slot : NULL;
}

/* 32 bits that no other live handle shares: the index, and the low end of the generation. */
ALWAYS_INLINE uint32_t slot_short_id(uint64_t handle) {
    return (uint32_t)(handle >> 32 << SLOT_INDEX_BITS | (handle & SLOT_INDEX_MASK));
}

/* Says, once, that a handle other than 0 is stale. */
COLD void slot_warn_stale(uint64_t handle);

/* Makes the handle stale and returns its slot, to be given back. NULL if it was stale already. */
ALWAYS_INLINE struct slot *slot_close(uint64_t handle, int first_kind, int last_kind) {
    struct slot *slot = slot_find(handle);
    if (LIKELY(slot && LOAD(slot->kind) >= first_kind && LOAD(slot->kind) <= last_kind)) {
        STORE(slot->handle, handle | SLOT_FREE);
        return slot;
    }
    slot_warn_stale(handle);
    return NULL;
}

/* Gives a filled slot its handle. */
ALWAYS_INLINE uint64_t slot_open(struct slot *slot, int kind, const struct audience *audience) {
    uint64_t handle = (slot->handle & ~SLOT_FREE) + SLOT_GENERATION;
    if (UNLIKELY(handle < SLOT_GENERATION))
        handle += SLOT_GENERATION;
    STORE(slot->kind, kind);
    STORE(slot->audience, audience);
    STORE_RELEASE(slot->handle, handle);
    return handle;
}

void slot_refill(struct thread *thread);
void slot_share_surplus(struct thread *thread);

ALWAYS_INLINE void set_handling_slots(struct thread *thread, bool handling) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->handling_slots = handling;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* NULL if memory ran out, or in a signal handler that has interrupted this very call. */
ALWAYS_INLINE struct slot *slot_take(struct thread *thread) {
    if (UNLIKELY(thread->handling_slots))
        return NULL;
    set_handling_slots(thread, true);
    if (UNLIKELY(!thread->free_slots))
        slot_refill(thread);
    struct slot *slot = thread->free_slots;
    if (LIKELY(slot)) {
        thread->free_slots = slot->next_free;
        thread->free_slot_count--;
    }
    set_handling_slots(thread, false);
    return slot;
}

/* Without a thread to take it, or in such a signal handler, the slot is lost. */
ALWAYS_INLINE void slot_give_back(struct thread *thread, struct slot *slot) {
    if (UNLIKELY(!thread || thread->handling_slots))
        return;
    set_handling_slots(thread, true);
    if (UNLIKELY(thread->free_slot_count == MOST_FREE_SLOTS))
        slot_share_surplus(thread);
    slot->next_free = thread->free_slots;
    thread->free_slots = slot;
    thread->free_slot_count++;
    set_handling_slots(thread, false);
}

#endif
