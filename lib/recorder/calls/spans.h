/* Regions, laps, kernels, copies and fences: the spans that nest on a thread. The open ones are the
 * chain from the thread's top node to its root. loose_spans.h has what does not fit that. */
#ifndef LAPSE_RECORDER_CALLS_SPANS_H
#define LAPSE_RECORDER_CALLS_SPANS_H

#include "recorder/calls/thread.h"

#include <string.h>

/* What ends a span. The low two bits tell its sort, and the rest which one it is. */
enum {
    TOKEN_ROOT = 0,
    TOKEN_KERNEL = 1, /* or fence */
    TOKEN_REGION = 2, /* with no scope */
    TOKEN_COPY = 3,
    TOKEN_SORT_MASK = 3,
    TOKEN_SOURCE = 4
};

ALWAYS_INLINE uint32_t token_of_scope(uintptr_t scope) {
    return (uint32_t)(scope * UINT64_C(0x9e3779b97f4a7c15) >> 34) << 2 | TOKEN_REGION;
}

/* Names in a reused buffer tend to come in the same order as last time, so the node is guessed and
 * then confirmed by its text. Short texts are in the node, and are compared with no call. */
ALWAYS_INLINE bool node_is_named(const struct node_tally *node, const char *text,
                                 enum name_kind kind) {
    if (UNLIKELY(node->kind != kind))
        return node->kind == (kind | KIND_BY_NAME) && strcmp(node->name->text, text) == 0;
#pragma GCC unroll 4
    for (size_t at = 0; LIKELY(node->text[at] == text[at]); at++)
        if (!text[at])
            return true;
    return false;
}

ALWAYS_INLINE void span_expect(struct thread *thread, struct node_tally **guess) {
    thread->guess = guess;
    thread->expected = *guess;
}

void span_tell_watcher(struct thread *thread);
/* Decides whether the trace gets the call that is beginning. */
bool span_filter_begin(struct node_tally *node);
/* What a node's flags ask for at its end. Returns the span's ticks. */
uint64_t span_end_flagged(struct node_tally *node, uint64_t now);

ALWAYS_INLINE void span_keep_watch(struct thread *thread) {
    if (thread->is_watching && UNLIKELY(LOAD(*thread->watch.word) != thread->watched))
        span_tell_watcher(thread);
}

/* `node` is a child of the top. `value` is a lap's iteration or a copy's bytes, else NULL. */
ALWAYS_INLINE uint64_t span_open(struct thread *thread, struct node_tally *node, uint32_t token,
                                 const uint64_t *value) {
    span_keep_watch(thread);
    bool is_traced = LOAD(thread->is_tracing) && (LIKELY(!node->flags) || span_filter_begin(node));
    if (is_traced)
        stream_prepare(&thread->stream);
    node->figures.token = token;
    thread->top = node;
    span_expect(thread, &node->first_child);
    uint64_t now = clock_read(thread->has_counter);
    if (is_traced)
        now = value ? stream_add_long(&thread->stream, LONG_BEGIN, now,
                                      (struct spool_long_event){node->name_id, 0, *value})
                    : stream_add(&thread->stream, EVENT_BEGIN, node->name_id, now);
    figures_open(thread->mirror, &node->figures.common, now);
    return now;
}

/* Ends the top, in the tally alone. */
ALWAYS_INLINE void span_close_tally(struct thread *thread, struct node_tally *node, uint64_t now) {
    struct spool_figures *figures = &node->figures.common;
    ptrdiff_t mirror = thread->mirror;
    uint64_t ticks =
        UNLIKELY(node->flags) ? span_end_flagged(node, now) : ticks_between(figures->stamp, now);
    /* First, so that the interval is never both in the total and still open. */
    RECORD_SET(mirror, figures->stamp, now);
    figures_add_interval(mirror, figures, ticks);
    RECORD_SET(mirror, figures->open, 0);
    thread->top = node->parent;
    span_expect(thread, &node->next);
}

ALWAYS_INLINE bool span_is_traced(const struct thread *thread, const struct node_tally *node) {
    return LOAD(thread->is_tracing) && !(node->flags & TALLY_IS_UNTRACED);
}

/* Ends the top. */
ALWAYS_INLINE uint64_t span_close(struct thread *thread, struct node_tally *node, uint64_t now) {
    span_keep_watch(thread);
    if (span_is_traced(thread, node))
        stream_add(&thread->stream, EVENT_END, node->name_id, now);
    span_close_tally(thread, node, now);
    thread_keep_time(thread, now);
    return now;
}

/* The top's child with this name, which may be NULL. It becomes the guess for next time. NULL if
 * the call is past a limit or memory has run out; see span_skip. */
struct node_tally *span_child(struct thread *thread, const struct spool_name *name,
                              const struct spool_name *file);
/* While it has nothing open, has its outermost spans lie under `node`; 0 is the root again. */
void span_nest_under(struct thread *thread, uint32_t node);
bool span_is_at_nesting_limit(const struct thread *thread);

#endif
