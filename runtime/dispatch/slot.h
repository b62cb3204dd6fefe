/* What lies behind the handle of a section, range, kernel or fence. */
#ifndef LAPSE_DISPATCH_SLOT_H
#define LAPSE_DISPATCH_SLOT_H

#include "dispatch/thread.h"
#include "support/message.h"

enum {
    SLOT_SECTION = -1,
    SLOT_RANGE = -2
};

/* All that a direct start or stop reads. The details stay with the slot for its next use. */
struct slot {
    _Alignas(CACHE_LINE) struct handle_slot head;
    const struct tool_set *tools; /* those whose ids are set */
    uint32_t direct_id;           /* the id of the set's direct tool */
    int kind;                     /* SLOT_SECTION, SLOT_RANGE or an enum span_kind */
    uint32_t device;              /* of a kernel */
    uint16_t left_out;            /* of a fence: a bit for each tool that did not get it */
    struct slot_details {
        /* A section keeps its description for tools that arrive later. */
        lapse_attributes attributes; /* with a size of 0 if it has none */
        char *name;                  /* the file's name follows it */
        size_t capacity;
        uint64_t ids[MAX_TOOLS];
    } * details;
};

/* NULL if the handle is 0 or stale. */
ALWAYS_INLINE struct slot *slot_find(uint64_t handle) {
    return handle_find(handle, sizeof(struct slot));
}

static inline void slot_warn_stale(uint64_t handle) {
    if (handle && tools_present()->count)
        message_once("a section was used after it was destroyed, or a range or kernel after it "
                     "ended; such calls are ignored. Check the lifetime of its handle");
}

/* A slot with a new handle, that no tool knows. NULL if none can be had. It leaves the thread,
 * which may be NULL. */
ALWAYS_INLINE struct slot *slot_open(struct thread *thread, int kind) {
    if (UNLIKELY(!thread))
        return NULL;
    struct slot *slot = handle_take(&thread->head.spare_slots, sizeof *slot);
    if (UNLIKELY(slot && !slot->details) &&
        !(slot->details = arena_allocate(sizeof *slot->details))) {
        handle_give_back(&thread->head.spare_slots, &slot->head);
        slot = NULL;
    }
    thread_leave(&thread->head);
    if (UNLIKELY(!slot))
        return NULL;
    STORE(slot->kind, kind);
    STORE(slot->tools, &no_tools);
    handle_open(&slot->head);
    return slot;
}

/* Makes the handle stale and returns its slot, to be given back. NULL if it was stale already. */
ALWAYS_INLINE struct slot *slot_close(uint64_t handle, int first_kind, int last_kind) {
    struct slot *slot = slot_find(handle);
    if (LIKELY(slot && LOAD(slot->kind) >= first_kind && LOAD(slot->kind) <= last_kind &&
               handle_close(&slot->head, handle)))
        return slot;
    slot_warn_stale(handle);
    return NULL;
}

/* It leaves the thread. If that is NULL, the slot is lost. */
ALWAYS_INLINE void slot_give_back(struct thread *thread, struct slot *slot) {
    if (UNLIKELY(!thread))
        return;
    handle_give_back(&thread->head.spare_slots, &slot->head);
    thread_leave(&thread->head);
}

#endif
