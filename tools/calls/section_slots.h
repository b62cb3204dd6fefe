/* Section ids: an index and a generation, so that a stale or invented id matches nothing. */
#ifndef LAPSE_CALLS_SECTION_SLOTS_H
#define LAPSE_CALLS_SECTION_SLOTS_H

#include "calls/rows.h"

enum {
    SLOT_INDEX_BITS = 22,
    SLOT_BLOCK_BITS = 12,
    SLOT_BLOCKS = 1 << (SLOT_INDEX_BITS - SLOT_BLOCK_BITS),
};

/* The id of a section whose creation was ignored. Calls on it are too, without a word. */
#define NO_SECTION UINT32_MAX

struct section_slot {
    uint32_t id;      /* 0 while free */
    uint32_t last_id; /* the latest that it had */
    struct name *name;
    struct section_slot *next_free;
    struct thread *user; /* the one thread that has touched it, or NULL if others have too */
};

extern HIDDEN struct section_slot *slot_blocks[SLOT_BLOCKS];

/* NULL unless the id is that of a live section. */
ALWAYS_INLINE struct section_slot *slot_of(uint32_t id) {
    struct section_slot *block =
        LOAD_ACQUIRE(slot_blocks[id >> SLOT_BLOCK_BITS & (SLOT_BLOCKS - 1)]);
    if (UNLIKELY(!block || !id))
        return NULL;
    struct section_slot *slot = &block[id & ((1 << SLOT_BLOCK_BITS) - 1)];
    return LIKELY(LOAD_ACQUIRE(slot->id) == id) ? slot : NULL;
}

/* The id of a new section with this row's name. `row` may be NULL. */
uint32_t slot_claim(struct thread *thread, const struct row *row);
/* For a slot whose id has been set to 0. */
void slot_release(struct thread *thread, struct section_slot *slot);
/* Hands a thread's spare slots to the others. */
void slots_give_back(struct thread *thread);

#endif
