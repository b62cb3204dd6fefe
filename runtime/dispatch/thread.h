/* What the host keeps for each thread. A thread is inside its record only for the host's own
 * bookkeeping, never while it calls a tool or waits for host_lock. */
#ifndef LAPSE_DISPATCH_THREAD_H
#define LAPSE_DISPATCH_THREAD_H

#include "dispatch/span_stack.h"
#include "support/thread_table.h"

/* Never unmapped: a later thread takes it over. */
struct thread {
    struct thread_head head;
    uint64_t serial; /* no other thread has had it */
    struct span_stack regions, copies;
    uint32_t number;               /* of the record, from 1 */
    const struct fencing *fencing; /* while in the program's fence, on a tool's behalf */
    const char *outermost_name;    /* of the latest such region that a shielded tool got */
    uint64_t outermost_words[12];
    struct thread *next_idle;
};

extern HIDDEN struct thread first_thread;

void thread_prepare(void);

/* Enters the calling thread's record if that takes no call. Else NULL. */
ALWAYS_INLINE struct thread *thread_try_enter(void) {
    return (struct thread *)thread_enter_known(LOAD(dispatch.first_thread), &first_thread.head);
}

/* NULL if memory ran out, or in a signal handler that has interrupted the bookkeeping. */
ALWAYS_INLINE struct thread *thread_enter(void) {
    struct thread *thread = thread_try_enter();
    return LIKELY(thread) ? thread : (struct thread *)thread_enter_slowly(true);
}

/* For the members that no other thread touches. NULL as above. */
static inline struct thread *thread_self(void) {
    struct thread *thread = thread_enter();
    if (thread)
        thread_leave(&thread->head);
    return thread;
}

bool any_thread_has_open_spans(void);

#endif
