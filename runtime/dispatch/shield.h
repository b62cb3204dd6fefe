/* Calls to tools. One that has not declared itself thread-safe is shielded: it gets one call at a
 * time, none after its finalize, no end without its begin, and every end before its finalize. */
#ifndef LAPSE_DISPATCH_SHIELD_H
#define LAPSE_DISPATCH_SHIELD_H

#include "dispatch/audience.h"
#include "dispatch/lock.h"

enum span_kind {
    SPAN_FOR, /* the first three match lapse_kernel_kind */
    SPAN_REDUCE,
    SPAN_SCAN,
    SPAN_FENCE,
    SPAN_REGION,
    SPAN_COPY
};

/* Begins a holding of host_lock. False, with none begun, if the tool has been finalized. */
bool shield_enter(const struct tool *tool, struct hold *hold);

/* Runs `statement`, which calls the tool, behind its shield if it has one. */
#define WITH_TOOL(tool, statement)                                                                 \
    do {                                                                                           \
        struct hold hold_;                                                                         \
        if (LIKELY(!(tool)->shielded)) {                                                           \
            statement;                                                                             \
        } else if (shield_enter(tool, &hold_)) {                                                   \
            statement;                                                                             \
            hold_end(hold_);                                                                       \
        }                                                                                          \
    } while (0)

/* Calls one hook, if the tool has it. */
#define TELL(tool, hook, arguments)                                                                \
    do {                                                                                           \
        if ((tool)->hooks.hook)                                                                    \
            WITH_TOOL(tool, (tool)->hooks.hook arguments);                                         \
    } while (0)

static inline bool span_has_id(enum span_kind kind) {
    return kind <= SPAN_FENCE;
}

/* For kinds that have an id. */
static inline lapse_hook_end_fence *span_end_hook(const struct tool *tool, enum span_kind kind) {
    return kind == SPAN_FOR      ? tool->hooks.end_parallel_for
           : kind == SPAN_REDUCE ? tool->hooks.end_parallel_reduce
           : kind == SPAN_SCAN   ? tool->hooks.end_parallel_scan
                                 : tool->hooks.end_fence;
}

static inline void call_end_hook(const struct tool *tool, enum span_kind kind, uint64_t id) {
    if (kind == SPAN_REGION && tool->hooks.pop_profile_region)
        tool->hooks.pop_profile_region();
    else if (kind == SPAN_COPY && tool->hooks.end_deep_copy)
        tool->hooks.end_deep_copy();
    else if (span_has_id(kind) && span_end_hook(tool, kind))
        span_end_hook(tool, kind)(id);
}

bool shield_begin_span(const struct tool *tool, enum span_kind kind);
/* Gives the span that this thread has just begun the id that the tool chose. */
void shield_set_span_id(const struct tool *tool, uint64_t id);
void shield_end_span(const struct tool *tool, enum span_kind kind, uint64_t id);

/* Inside WITH_TOOL, before a begin hook. False if the hook must not be called. */
static inline bool span_may_begin(const struct tool *tool, enum span_kind kind) {
    return !tool->shielded || shield_begin_span(tool, kind);
}

/* Regions and copies have the id 0. */
static inline void tell_span_end(const struct tool *tool, enum span_kind kind, uint64_t id) {
    if (UNLIKELY(tool->shielded))
        shield_end_span(tool, kind, id);
    else
        call_end_hook(tool, kind, id);
}

/* These need host_lock. */

/* Reserves room to note spans in, so that a signal handler's push need not allocate. */
void shield_prepare(const struct tool *tool);
/* Ends, innermost first, what the calling thread has left open in shielded tools. */
void shield_close_thread(void);
/* Ends, innermost first, all that a shielded tool has open. */
void shield_close_tool(const struct tool *tool);
/* Whether this process, and not just one that it was forked from, has called a shielded tool. */
extern HIDDEN bool shield_was_used;

#endif
