/* Pairs the starts and stops of sections.
 *
 * A row's `state` says who may touch its open starts and its sink_row. With one start open it holds
 * that section's id, and the thread that swaps it out has won the stop: so the usual pair costs one
 * uncontended atomic. For all else it is set to ROW_LOCKED, the starts move to the row's list, and
 * its thread's sections_lock guards them. */
#ifndef LAPSE_CALLS_SECTIONS_H
#define LAPSE_CALLS_SECTIONS_H

#include "calls/rows.h"
#include "calls/section_slots.h"

/* No section has either as its id. */
enum {
    ROW_IDLE,
    ROW_LOCKED
};

/* Makes it a recent section. False, with a message, if it does not live or memory has run out. */
bool sections_recall(struct thread *thread, uint32_t id);
void sections_start_slowly(struct thread *thread, struct row *row, uint32_t id);
void sections_stop_slowly(struct thread *thread, struct row *row, uint32_t id);
void sections_destroy(struct thread *thread, uint32_t id);

void sections_add_row(struct row *row);
/* For a thread that is starting, perhaps with an ended thread's rows. */
void sections_take_over(struct thread *thread);
void sections_retire(struct thread *thread);
uint64_t sections_open_on(const struct thread *thread);
void sections_lock_all(void);
void sections_unlock_all(void);

ALWAYS_INLINE struct recent_section *recent_section(struct thread *thread, uint32_t id) {
    return &thread->recent_sections[id % RECENT_SECTIONS];
}

/* If so, it is now a recent section. */
ALWAYS_INLINE bool section_is_live(struct thread *thread, uint32_t id) {
    const struct recent_section *recent = recent_section(thread, id);
    return LIKELY((uint32_t)recent->key == id && LOAD(recent->slot->key) == recent->key) ||
           sections_recall(thread, id);
}

/* `row` may be NULL. */
ALWAYS_INLINE uint32_t section_create(struct thread *thread, struct row *row) {
    struct section_slot *slot = LIKELY(row) ? slot_claim(thread, row->name) : NULL;
    if (UNLIKELY(!slot))
        return NO_SECTION;
    sink_effort(&thread->sink, EFFORT_SECTION_LIFE);
    uint32_t id = (uint32_t)slot->last_key;
    *recent_section(thread, id) = (struct recent_section){slot->last_key, slot, row};
    return id;
}

ALWAYS_INLINE void section_start(struct thread *thread, uint32_t id) {
    if (UNLIKELY(!section_is_live(thread, id)))
        return;
    struct row *row = recent_section(thread, id)->row;
    if (UNLIKELY(LOAD_ACQUIRE(row->state) != ROW_IDLE)) {
        sections_start_slowly(thread, row, id);
        return;
    }
    row->began = sink_start(&thread->sink, &row->sink);
    STORE_RELEASE(row->state, id);
}

/* A destroy leaves no start open, so winning the swap also proves that the section lives. */
ALWAYS_INLINE void section_stop(struct thread *thread, uint32_t id) {
    const struct recent_section *recent = recent_section(thread, id);
    if (UNLIKELY((uint32_t)recent->key != id) && !sections_recall(thread, id))
        return;
    struct row *row = recent->row;
    uint32_t expected = id;
    if (LIKELY(__atomic_compare_exchange_n(&row->state, &expected, ROW_IDLE, false,
                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED)))
        sink_stop(&thread->sink, &row->sink);
    else if (sections_recall(thread, id))
        sections_stop_slowly(thread, recent->row, id);
}

#endif
