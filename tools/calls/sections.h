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

void sections_start_slowly(struct thread *thread, uint32_t id);
void sections_stop_slowly(struct thread *thread, uint32_t id);
void sections_destroy(struct thread *thread, uint32_t id);

void sections_add_row(struct row *row);
/* For a thread that is starting, perhaps with an ended thread's rows. */
void sections_take_over(struct thread *thread);
void sections_retire(struct thread *thread);
uint64_t sections_open_on(const struct thread *thread);
void sections_lock_all(void);
void sections_unlock_all(void);

ALWAYS_INLINE void section_start(struct thread *thread, uint32_t id) {
    const struct section_slot *slot = slot_of(id);
    const struct thread *user = slot ? LOAD(slot->user) : NULL;
    struct row *row = slot && (user == thread || !user) ? row_of(thread, LOAD(slot->name)) : NULL;
    if (UNLIKELY(!row || LOAD_ACQUIRE(row->state) != ROW_IDLE)) {
        sections_start_slowly(thread, id);
        return;
    }
    row->began = sink_start(&thread->sink, &row->sink);
    STORE_RELEASE(row->state, id);
}

ALWAYS_INLINE void section_stop(struct thread *thread, uint32_t id) {
    const struct section_slot *slot = slot_of(id);
    struct row *row = slot ? row_of(thread, LOAD(slot->name)) : NULL;
    uint32_t expected = id;
    if (LIKELY(row && __atomic_compare_exchange_n(&row->state, &expected, ROW_IDLE, false,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED)))
        sink_stop(&thread->sink, &row->sink);
    else
        sections_stop_slowly(thread, id);
}

#endif
