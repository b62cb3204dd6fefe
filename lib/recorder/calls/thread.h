/* One thread's state. Its first cache line has all that the push and pop of a region need. */
#ifndef LAPSE_RECORDER_CALLS_THREAD_H
#define LAPSE_RECORDER_CALLS_THREAD_H

#include "recorder/calls/tallies.h"
#include "recorder/calls/time_series.h"
#include "recorder/store/event_stream.h"
#include "recorder/store/heartbeat.h"
#include "recorder/store/table.h"
#include "support/thread_table.h"

enum {
    RECENT_NAME_BITS = 8
};

/* What work costs beyond two clock reads for each call that is timed, in eighths of those reads.
 * The benchmark's `accuracy` group checks these. */
enum effort {
    EFFORT_LAP = 2,
    EFFORT_RECURSION = 2,
    EFFORT_VALUE = 7,
    EFFORT_SECTION_LIFE = 8,
    EFFORT_HASHED_NAME = 12,
    EFFORT_COPY = 16,
    EFFORT_MEMORY = 16,
};

struct thread {
    _Alignas(CACHE_LINE) struct thread_head head;
    struct node_tally *top;      /* the innermost open span, or a root */
    struct node_tally *expected; /* what was begun next when the thread was last here */
    struct node_tally **guess;   /* where that is kept */
    ptrdiff_t mirror;
    uint64_t heartbeat_tick;
    uint32_t id;
    bool has_counter; /* as its clock */
    bool is_tracing, is_watching;
    bool has_loose_spans; /* or is past the nesting limit */

    struct event_stream stream;
    uint64_t watched; /* the watch's word, when it was last seen */
    struct thread_watch watch;
    uintptr_t caller; /* of its last source's span */
    struct spool_effort *effort;
    uint32_t last_token;
    uint32_t tallies_id; /* the thread whose figures it adds to, which may have ended */

    struct table nodes, sections, values;
    struct loose_span *loose_spans, *spare_spans; /* newest first */
    uint32_t loose_count;
    uint32_t popped_token; /* of a scope that a plain pop has just closed, or 0 */
    uint32_t tid;          /* the kernel's */
    uint64_t excess_depth; /* begins past the nesting limit, still open */
    struct thread *made_before, *next_ended;
    struct node_tally root;
    /* By the address at which the program had the text. */
    const struct spool_name *recent_names[1 << RECENT_NAME_BITS];
};

extern HIDDEN struct thread first_thread;
/* Matches nothing, and saves the event path a test for NULL. */
extern HIDDEN struct node_tally no_node;

/* These bracket a hook. NULL if the event is to be ignored. */
struct thread *thread_enter_late(bool is_end);

/* NULL also if that takes a call. */
ALWAYS_INLINE struct thread *thread_enter_at_once(void) {
    return (struct thread *)thread_enter_quickly(&first_thread.head);
}

ALWAYS_INLINE struct thread *thread_enter_for(bool is_end) {
    struct thread *thread = thread_enter_at_once();
    return LIKELY(thread) ? thread : thread_enter_late(is_end);
}

ALWAYS_INLINE struct thread *thread_enter(void) {
    return thread_enter_for(false);
}

ALWAYS_INLINE void thread_exit_hook(struct thread *thread) {
    thread_leave(&thread->head);
}

/* In a forked child: how many ends may come of what the parent began. */
extern HIDDEN uint64_t inherited_ends;
/* For an end that matches nothing: is it one of those? */
bool thread_inherited_end(void);

ALWAYS_INLINE void thread_add_effort(struct thread *thread, enum effort effort) {
    if (LIKELY(thread->effort))
        RECORD_SET(thread->mirror, thread->effort->parts, thread->effort->parts + effort);
}

/* After an end's clock read. */
ALWAYS_INLINE void thread_keep_time(struct thread *thread, uint64_t now) {
    if (UNLIKELY(now > thread->heartbeat_tick))
        thread->heartbeat_tick = thread->heartbeat_tick & ENDS_TO_LET_PASS
                                     ? thread->heartbeat_tick - 1
                                     : time_series_beat(now, thread->tid);
}

/* The counter, for a begin that will be traced at just this tick. */
ALWAYS_INLINE uint64_t thread_now_for_trace(const struct thread *thread, bool traced) {
    uint64_t now = clock_read(true);
    return traced && UNLIKELY(now < thread->stream.tick) ? thread->stream.tick : now;
}

void thread_finish_event_slowly(struct thread *thread, bool traced, enum event_operation operation,
                                uint32_t name, uint64_t now);

/* The last steps of a begin or end: it is traced, time is kept, and the thread is left. */
ALWAYS_INLINE void thread_finish_event(struct thread *thread, bool traced,
                                       enum event_operation operation, uint32_t name,
                                       uint64_t now) {
    if (UNLIKELY((operation == EVENT_END && now > thread->heartbeat_tick) ||
                 (traced && !stream_add_quickly(&thread->stream, operation, name, now))))
        thread_finish_event_slowly(thread, traced, operation, name, now);
    else
        thread_exit_hook(thread);
}

/* The end of spans or starts by `caller`, which need not be the thread that began them. */
struct ending {
    struct thread *caller;
    uint64_t now;
    bool is_unfinished; /* closed for the program, as by a destroy */
    bool was_watched;   /* set if it has closed a watched section */
};

/* Traces the end of the span of this name that `starter` began at `began`, whatever else is open.
 */
void ending_trace(const struct ending *ending, uint32_t name, uint32_t starter, uint64_t began);

/* These return NULL, and count the call as dropped, if memory has run out. */
const struct spool_name *thread_name_for(struct thread *thread, const char *text,
                                         enum name_kind kind);
/* `attributes` may be NULL. `*file` gets the name of their file, or NULL. */
const struct spool_name *thread_name_with(struct thread *thread, const char *text,
                                          enum name_kind kind, const lapse_attributes *attributes,
                                          const struct spool_name **file);

#endif
