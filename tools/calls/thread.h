/* One thread's state. Only that thread touches it, except where sections cross threads. */
#ifndef LAPSE_CALLS_THREAD_H
#define LAPSE_CALLS_THREAD_H

#include "calls/sink.h"
#include "recorder/store/table.h"

#include <pthread.h>

/* An open region, lap, kernel, copy or fence. */
struct frame {
    struct row *row; /* NULL if the sink was not told, or has been told the end */
    uint64_t token;  /* what ends it: TOKEN_REGION, TOKEN_COPY, or a kernel's or fence's id */
    struct sink_frame sink;
};

struct section_slot;

enum {
    RECENT_SECTIONS = 32
};

/* A section that the thread has used, at its id modulo RECENT_SECTIONS. */
struct recent_section {
    uint64_t key; /* the slot's, when it was used */
    struct section_slot *slot;
    struct row *row;
};

struct thread {
    bool busy; /* inside a hook; a signal handler's calls are then counted and dropped */
    struct frame *top, *last_frame;
    struct row *last_row;
    struct row **rows_by_address; /* rows.mask + 1 guesses, none NULL */
    struct table rows;
    struct sink_thread sink;

    struct section_slot *free_slots;
    uint32_t free_slot_count;
    uint32_t id;
    struct frame *frames; /* the first is the root, which nothing ends */
    uint64_t last_token;
    uint64_t excess_depth;   /* begins past the nesting limit, still open */
    uint64_t inherited_ends; /* in a forked child: ends of what the parent began */
    pthread_mutex_t sections_lock;
    bool retired, exiting;
    struct thread *next_retired;
    struct recent_section recent_sections[RECENT_SECTIONS];
};

/* Before a thread's first event, a stand-in that is always busy. */
extern HIDDEN _Thread_local struct thread *this_thread;

/* What thread_enter does with a thread that seems busy. */
struct thread *thread_first_event(bool is_end);

/* Brackets a hook. NULL if the event is to be ignored. */
ALWAYS_INLINE struct thread *thread_enter_for(bool is_end) {
    struct thread *thread = this_thread;
    if (!thread)
        __builtin_unreachable();
    if (UNLIKELY(LOAD(thread->busy)))
        return thread_first_event(is_end);
    STORE(thread->busy, true);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return thread;
}

ALWAYS_INLINE struct thread *thread_enter(void) {
    return thread_enter_for(false);
}

ALWAYS_INLINE void thread_leave(struct thread *thread) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    STORE(thread->busy, false);
}

/* The same, for hooks off the event path. It is also the one to use with a double at hand, because
 * glibc before 2.40 can clobber vector registers when it resolves a thread-local variable. */
struct thread *thread_enter_out_of_line(void);

/* An end that matches nothing: is it of something that was open when this process was forked? */
bool thread_inherited_end(struct thread *thread);
void threads_forget(void);

#endif
