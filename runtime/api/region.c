/* Regions, laps and copies: the spans that pair by nesting on a thread. */
#include "dispatch/fence.h"
#include "dispatch/shield.h"
#include "load/host.h"
#include "support/annotations.h"

#include <limits.h>

static void call_push(const struct tool *tool, const char *name, const lapse_attributes *attributes,
                      const int64_t *iteration) {
    const lapse_callbacks *hooks = &tool->hooks;
    if (!span_may_begin(tool, SPAN_REGION))
        return;
    if (iteration && hooks->push_lap)
        hooks->push_lap(*iteration);
    else if (hooks->push_region_with && (attributes || !hooks->push_profile_region))
        hooks->push_region_with(name, attributes ? attributes : &no_attributes);
    else if (hooks->push_profile_region)
        hooks->push_profile_region(name);
}

static NOINLINE void push_slowly(const char *name, const lapse_attributes *attributes,
                                 const int64_t *iteration) {
    struct thread *thread = host_enter();
    if (!thread)
        return;
    const struct audience *audience = nest_push(&thread->regions, audience_unless_paused());
    FENCE_IF_WANTED(audience, tool->hooks.push_profile_region, 0);
    EACH_TOOL (tool, audience)
        WITH_TOOL(tool, call_push(tool, name_or_unnamed(name), attributes, iteration));
}

static NOINLINE void end_slowly(enum span_kind kind) {
    struct thread *thread = host_enter();
    if (!thread)
        return;
    const struct audience *told = nest_pop(kind == SPAN_COPY ? &thread->copies : &thread->regions);
    if (told && kind == SPAN_REGION)
        FENCE_IF_WANTED(told, tool->hooks.pop_profile_region, 0);
    EACH_TOOL_BACKWARDS (tool, audience_present()) {
        if (!told && tool->shielded)
            warn_unmatched_end(NULL);
        else if (!told || audience_has(told, tool))
            tell_span_end(tool, kind, 0);
    }
}

/* This thread's regions, if the innermost run of them is for `audience`. */
ALWAYS_INLINE struct run *direct_run(const struct audience *audience) {
    struct thread *thread = thread_cached();
    return LIKELY(thread && thread->regions.top.audience == audience) ? &thread->regions.top : NULL;
}

/* In these, the last call is a tail call. */
static NOINLINE void push_several(const struct audience *audience, const char *name) {
    const struct hot_hooks *hooks = audience->hot;
    do
        hooks->push(name);
    while (++hooks < &audience->hot[audience->hot_count - 1]);
    hooks->push(name);
}

static NOINLINE void pop_several(const struct audience *audience) {
    const struct hot_hooks *hooks = &audience->hot[audience->hot_count - 1];
    do
        hooks->pop();
    while (--hooks > audience->hot);
    hooks->pop();
}

void lapse_region_push(const char *name) {
    const struct audience *audience = LOAD_ACQUIRE(hearing.direct);
    struct run *run = direct_run(audience);
    if (UNLIKELY(!run || !name)) {
        push_slowly(name, NULL, NULL);
        return;
    }
    STORE(run->count, run->count + 1);
    if (LIKELY(audience->hot_count == 1))
        audience->hot[0].push(name);
    else
        push_several(audience, name);
}

void lapse_region_pop(void) {
    const struct audience *audience = LOAD_ACQUIRE(hearing.direct);
    struct run *run = direct_run(audience);
    if (UNLIKELY(!run || !run->count)) {
        end_slowly(SPAN_REGION);
        return;
    }
    STORE(run->count, run->count - 1);
    if (LIKELY(audience->hot_count == 1))
        audience->hot[0].pop();
    else
        pop_several(audience);
}

void lapse_region_push_with(const char *name, const lapse_attributes *attributes) {
    lapse_attributes whole;
    push_slowly(name, whole_attributes(attributes, &whole), NULL);
}

void lapse_lap_push(int64_t iteration) {
    push_slowly(LAPSE_LAP_NAME, NULL, &iteration);
}

int lapse_region_depth(void) {
    struct thread *thread = LOAD(lapse_listening) ? thread_self() : NULL;
    size_t depth = thread ? nest_depth(&thread->regions) : 0;
    return depth < INT_MAX ? (int)depth : INT_MAX;
}

void lapse_copy_begin(const char *to_space, const char *to_label, const void *to,
                      const char *from_space, const char *from_label, const void *from,
                      uint64_t bytes) {
    struct thread *thread = host_enter();
    if (!thread)
        return;
    const struct audience *audience = nest_push(&thread->copies, audience_unless_paused());
    EACH_TOOL (tool, audience)
        WITH_TOOL(tool, {
            if (span_may_begin(tool, SPAN_COPY) && tool->hooks.begin_deep_copy)
                tool->hooks.begin_deep_copy(space_named(to_space), name_or_unnamed(to_label), to,
                                            space_named(from_space), name_or_unnamed(from_label),
                                            from, bytes);
        });
}

void lapse_copy_end(void) {
    end_slowly(SPAN_COPY);
}
