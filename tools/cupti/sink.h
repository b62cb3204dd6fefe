/* The GPU tool on the event path: it only remembers what is open. The work is done when CUDA is
 * called. See calls/sink.h. */
#ifndef LAPSE_CUPTI_SINK_H
#define LAPSE_CUPTI_SINK_H

#include "support/clock.h"

struct sink_row {
    struct name *name;
    /* Sections only. Another thread may stop one, so these two are atomic. */
    uint32_t open;
    bool is_counted; /* a counter range may be waiting for its stop */
    bool is_listed;
    struct sink_row *next_listed;
};

struct sink_thread {
    struct sink_row *sections; /* every open one, and some that have stopped since */
};

struct sink_frame {
    uint32_t node; /* 0 until something is launched inside */
};

struct thread;

/* The node for a thread's open regions, and the one for its open sections below `parent`. */
uint32_t sink_regions_node(struct thread *thread);
uint32_t sink_sections_node(struct sink_thread *thread, uint32_t parent);
/* Has the counter range ended when any of the thread's open sections stops. */
void sink_watch_sections(struct sink_thread *thread);
void sink_leave_section(struct sink_row *row, uint32_t remaining);

ALWAYS_INLINE void sink_effort(struct sink_thread *thread, enum effort effort) {
    (void)thread, (void)effort;
}

ALWAYS_INLINE bool sink_shows(struct sink_row *row) {
    (void)row;
    return true;
}

ALWAYS_INLINE bool sink_begin(struct sink_thread *thread, struct sink_row *row,
                              const struct sink_frame *parent, struct sink_frame *frame,
                              const uint64_t *value) {
    (void)thread, (void)row, (void)parent, (void)value;
    frame->node = 0;
    return true;
}

ALWAYS_INLINE void sink_end(struct sink_thread *thread, struct sink_row *row,
                            struct sink_frame *frame, bool unfinished) {
    (void)thread, (void)row, (void)frame, (void)unfinished;
}

ALWAYS_INLINE uint64_t sink_start(struct sink_thread *thread, struct sink_row *row) {
    STORE(row->open, 1);
    if (!row->is_listed) {
        row->is_listed = true;
        row->next_listed = thread->sections;
        thread->sections = row;
    }
    return clock_now();
}

ALWAYS_INLINE void sink_stop(struct sink_thread *thread, struct sink_row *row) {
    (void)thread;
    sink_leave_section(row, 0);
}

#endif
