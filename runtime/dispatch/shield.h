/* Calls to tools. One that has not declared itself thread-safe is shielded: it gets one call at a
 * time, none after its finalize, no end without its begin, and every end before its finalize. */
#ifndef LAPSE_DISPATCH_SHIELD_H
#define LAPSE_DISPATCH_SHIELD_H

#include "dispatch/lock.h"
#include "dispatch/tool_set.h"

enum span_kind {
    SPAN_FOR, /* the first three match lapse_kernel_kind */
    SPAN_REDUCE,
    SPAN_SCAN,
    SPAN_FENCE,
    SPAN_REGION,
    SPAN_COPY
};

/* The shielded tool that was called last, or NULL. A forked child begins with none. */
extern HIDDEN const struct tool *shield_last_tool;
/* Held while tools are finalized outside host_lock, so that exit waits for them. */
extern HIDDEN struct lock finalize_lock;

#define SHIELD(tool, may_hold, statement)                                                          \
    do {                                                                                           \
        struct hold hold_;                                                                         \
        if (LIKELY(hold_enter(&hold_, &host_lock, may_hold) && (tool)->running)) {                 \
            shield_last_tool = (tool);                                                             \
            statement;                                                                             \
        }                                                                                          \
        hold_end(&hold_);                                                                          \
    } while (0)

/* Runs `statement`, which calls the tool, behind its shield if it has one. */
#define WITH_TOOL(tool, statement)                                                                 \
    do {                                                                                           \
        if ((tool)->shielded) {                                                                    \
            SHIELD(tool, true, statement);                                                         \
        } else {                                                                                   \
            statement;                                                                             \
        }                                                                                          \
    } while (0)

/* The present set if it is one shielded tool that may simply be called behind its shield. */
ALWAYS_INLINE const struct tool_set *lone_shielded_tool(void) {
    return LIKELY(!lock_is_mine(&host_lock)) ? LOAD_ACQUIRE(dispatch.shielded) : NULL;
}

/* For that tool. */
#define BEHIND_SHIELD(tool, statement) SHIELD(tool, false, statement)

/* Calls one hook, if the tool has it. */
#define TELL(tool, hook, arguments)                                                                \
    do {                                                                                           \
        if ((tool)->hooks.hook)                                                                    \
            WITH_TOOL(tool, (tool)->hooks.hook arguments);                                         \
    } while (0)

/* For kernels and fences. */
static inline lapse_hook_end_fence *span_end_hook(const struct tool *tool, enum span_kind kind) {
    return kind == SPAN_FOR      ? tool->hooks.end_parallel_for
           : kind == SPAN_REDUCE ? tool->hooks.end_parallel_reduce
           : kind == SPAN_SCAN   ? tool->hooks.end_parallel_scan
                                 : tool->hooks.end_fence;
}

/* `id` is what the tool knows the span by: a kernel's id, or a region's scope, or 0. */
static inline void call_end_hook(const struct tool *tool, enum span_kind kind, uint64_t id) {
    if (kind == SPAN_REGION && id)
        tool->hooks.pop_scope(id);
    else if (kind == SPAN_REGION && tool->hooks.pop_profile_region)
        tool->hooks.pop_profile_region();
    else if (kind == SPAN_COPY && tool->hooks.end_deep_copy)
        tool->hooks.end_deep_copy();
    else if (kind <= SPAN_FENCE && span_end_hook(tool, kind))
        span_end_hook(tool, kind)(id);
}

/* A shield finds an open span by a key: a kernel's or fence's is its handle's id, and this is that
 * of one thread's regions or copies. It is less than any such id. */
static inline uint32_t shield_key_of(uint32_t thread_number, enum span_kind kind) {
    return 2 * thread_number + (kind == SPAN_COPY);
}

/* The rest is for use inside WITH_TOOL, or with host_lock. */

ALWAYS_INLINE bool shield_open_span(struct tool *tool, enum span_kind kind, uint32_t key,
                                    uint64_t id) {
    struct open_start *span = open_starts_next(&tool->open_spans);
    if (LIKELY(span)) {
        span->id = key;
        span->flags = kind;
        span->value = id;
        open_starts_add(&tool->open_spans);
    }
    return span;
}

/* Before a begin hook. False if the hook must not be called. */
ALWAYS_INLINE bool span_may_begin(struct tool *tool, enum span_kind kind, uint32_t key,
                                  uint64_t id) {
    return UNLIKELY(!tool->shielded) || (LIKELY(key) && shield_open_span(tool, kind, key, id));
}

/* The latest span with this key, or the one among them with this `scope`. NULL if there is none. */
struct open_start *shield_find_span(struct tool *tool, uint32_t key, uint64_t scope);
void shield_close_span(struct tool *tool, struct open_start *span);

/* The usual end: of the last span. False, with nothing done, if it is another's. */
ALWAYS_INLINE bool shield_drop_last_span(struct tool *tool, uint32_t key, uint64_t id) {
    const struct open_start *last = open_starts_last(&tool->open_spans, key);
    if (UNLIKELY(!last || last->value != id))
        return false;
    open_starts_drop_last(&tool->open_spans);
    return true;
}

ALWAYS_INLINE void span_end(struct tool *tool, enum span_kind kind, uint32_t key, uint64_t id) {
    if (UNLIKELY(!tool->shielded) || (LIKELY(key) && shield_drop_last_span(tool, key, id)))
        call_end_hook(tool, kind, id);
    else
        shield_close_span(tool, shield_find_span(tool, key, kind == SPAN_REGION ? id : 0));
}

/* Ends, innermost first, all that a shielded tool has open. */
void shield_close_tool(struct tool *tool);

/* These two are called without the lock. */

/* Ends the regions and copies that a thread leaves open. Its kernels may yet end elsewhere. */
void shield_close_thread(uint32_t thread_number);
void shield_forked(void);

#endif
