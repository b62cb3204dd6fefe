/* Regions, laps, kernels, copies and fences: all that nests on a thread. */
#ifndef LAPSE_CALLS_SPANS_H
#define LAPSE_CALLS_SPANS_H

#include "calls/rows.h"

/* Kernels and fences get tokens above these. The root frame's is 0. */
enum {
    TOKEN_REGION = 1,
    TOKEN_COPY,
    TOKEN_UNKNOWN, /* no frame's */
    TOKEN_IGNORED  /* the id of a kernel or fence whose begin was ignored */
};

/* Makes room for another frame, or counts the begin as past the limit and returns false. */
bool spans_make_room(struct thread *thread);
void spans_end_below_top(struct thread *thread, uint64_t token);
void spans_close_all(struct thread *thread);
uint64_t spans_depth(const struct thread *thread);

/* `row` may be NULL: the begin is then only kept to match its end. */
ALWAYS_INLINE void span_begin(struct thread *thread, struct row *row, uint64_t token,
                              const uint64_t *value) {
    if (UNLIKELY(thread->top == thread->last_frame) && !spans_make_room(thread))
        return;
    struct frame *parent = thread->top;
    struct frame *frame = parent + 1;
    frame->token = token;
    frame->row = row;
    thread->top = frame;
    if (UNLIKELY(!row || !sink_shows(&row->sink) ||
                 !sink_begin(&thread->sink, &row->sink, &parent->sink, &frame->sink, value))) {
        frame->row = NULL;
        frame->sink = parent->sink;
    }
}

/* A whole hook. */
ALWAYS_INLINE void span_end_hook(uint64_t token) {
    struct thread *thread = thread_enter_for(true);
    if (UNLIKELY(!thread))
        return;
    struct frame *frame = thread->top;
    if (UNLIKELY(frame->token != token || thread->excess_depth)) {
        spans_end_below_top(thread, token);
    } else {
        thread->top = frame - 1;
        if (LIKELY(frame->row))
            sink_end(&thread->sink, &frame->row->sink, &frame->sink, false);
    }
    thread_leave(thread);
}

#endif
