/* Regions, laps, scopes and copies: the spans that lie on a thread's stacks. */
#include "api/entry.h"
#include "dispatch/fence.h"
#include "dispatch/shield.h"
#include "dispatch/thread.h"
#include "support/annotations.h"

#include <limits.h>

/* What a tool knows the span by. */
static uintptr_t scope_id(const struct tool *tool, const lapse_scope *scope) {
    return tool->hooks.pop_scope ? (uintptr_t)scope : 0;
}

ALWAYS_INLINE void call_push(struct tool *tool, uint32_t key, const char *name,
                             const lapse_attributes *attributes, const int64_t *lap,
                             uintptr_t scope) {
    const lapse_callbacks *hooks = &tool->hooks;
    if (!span_may_begin(tool, SPAN_REGION, key, scope))
        return;
    if (scope && (attributes || lap))
        hooks->push_scope_with(name, attributes, lap, scope);
    else if (scope)
        hooks->push_scope(name, scope);
    else if (lap && hooks->push_lap)
        hooks->push_lap(*lap);
    else if (hooks->push_region_with && (attributes || !hooks->push_profile_region))
        hooks->push_region_with(name, attributes ? attributes : &no_attributes);
    else if (hooks->push_profile_region)
        hooks->push_profile_region(name);
}

/* With no thread, which means in a signal handler, a begin and its end go uncounted to the tools
 * that need no shield. */
ALWAYS_INLINE uint32_t key_of(const struct thread *thread, enum span_kind kind) {
    return thread ? shield_key_of(thread->number, kind) : 0;
}

/* For the warning about a pop too many, which can only follow that of an outermost region. As
 * strlen does, it reads the aligned words that the text lies in. */
__attribute__((no_sanitize("address", "thread"))) static inline void
keep_outermost_name(struct thread *thread, const char *name) {
    const uint64_t ones = 0x0101010101010101;
    size_t offset = (uintptr_t)name % sizeof ones;
    const uint64_t __attribute__((may_alias)) *from = (const void *)(name - offset);
    thread->outermost_name = (const char *)thread->outermost_words + offset;
    uint64_t before_name = (UINT64_C(1) << CHAR_BIT * offset) - 1;
    for (size_t at = 0; at < COUNT_OF(thread->outermost_words) - 1; at++, before_name = 0) {
        uint64_t word = thread->outermost_words[at] = from[at] | before_name;
        if ((word - ones) & ~word & ones << 7)
            break;
    }
}

static NOINLINE void push_slowly(const char *name, const lapse_attributes *attributes,
                                 const int64_t *lap, lapse_scope *scope) {
    if (scope)
        *scope = (lapse_scope){0};
    if (!host_listens())
        return;
    name = name_or_unnamed(name);
    const struct tool_set *tools = tools_unless_paused();
    struct thread *thread = thread_enter();
    if (LIKELY(thread)) {
        if (tools->has_shield && !span_stack_depth(&thread->regions))
            keep_outermost_name(thread, name);
        tools = span_stack_push(&thread->regions, tools);
        thread_leave(&thread->head);
    }
    if (scope)
        *scope = (lapse_scope){tools, thread ? thread->serial : 0};
    FENCE_IF_WANTED(tools, tool->hooks.push_profile_region, 0);
    EACH_TOOL (tool, tools)
        WITH_TOOL(tool, call_push(tool, key_of(thread, SPAN_REGION), name, attributes, lap,
                                  scope_id(tool, scope)));
}

/* Takes a scope off the stack of the thread that began it. Returns that thread's key, or 0. */
static COLD uint32_t pop_elsewhere(const lapse_scope *scope) {
    uint32_t key = 0;
    threads_lock();
    EACH_THREAD (head) {
        struct thread *thread = (struct thread *)head;
        if (thread->serial == scope->thread_ && thread_visit(head)) {
            span_stack_pop(&thread->regions, scope->tools_);
            key = key_of(thread, SPAN_REGION);
            thread_end_visit(head);
        }
    }
    threads_unlock();
    return key;
}

ALWAYS_INLINE void end_span(enum span_kind kind, const lapse_scope *scope) {
    if (!host_listens())
        return;
    const struct tool_set *told = scope ? scope->tools_ : tools_unless_paused();
    struct thread *thread = thread_enter();
    uint32_t key = key_of(thread, kind);
    bool is_elsewhere = scope && (!thread || thread->serial != scope->thread_);
    if (LIKELY(thread)) {
        if (!is_elsewhere)
            told = span_stack_pop(kind == SPAN_COPY ? &thread->copies : &thread->regions,
                                  scope ? told : NULL);
        thread_leave(&thread->head);
    }
    if (UNLIKELY(is_elsewhere))
        key = scope->thread_ ? pop_elsewhere(scope) : 0;
    if (told && kind == SPAN_REGION)
        FENCE_IF_WANTED(told, tool->hooks.pop_profile_region, 0);
    const struct tool_set *present = tools_present();
    EACH_TOOL_BACKWARDS (tool, present) {
        if (UNLIKELY(!told) && tool->shielded)
            warn_unmatched_end(kind == SPAN_REGION && thread ? thread->outermost_name : NULL);
        else if (!told || tool_set_has(told, tool))
            WITH_TOOL(tool, span_end(tool, kind, key, scope_id(tool, scope)));
    }
}

static NOINLINE void pop_slowly(const lapse_scope *scope) {
    end_span(SPAN_REGION, scope);
}

/* Counts a push, or a pop, if this thread's innermost segment is for `direct`, and a scope is of
 * that segment. Else it does nothing, and returns NULL. */
ALWAYS_INLINE struct thread *count_directly(const struct tool_set *direct, bool is_push,
                                            const lapse_scope *ending) {
    struct thread *thread = LIKELY(direct) ? thread_try_enter() : NULL;
    if (UNLIKELY(!thread))
        return NULL;
    struct stack_segment *top = &thread->regions.top;
    bool counts = top->tools == direct && (is_push || top->count) &&
                  (!ending || (ending->tools_ == direct && ending->thread_ == thread->serial));
    if (LIKELY(counts))
        STORE(top->count, is_push ? top->count + 1 : top->count - 1);
    thread_leave(&thread->head);
    return LIKELY(counts) ? thread : NULL;
}

EVENT_PATH NOINLINE static void push_shielded(const char *name, lapse_scope *scope) {
    const struct tool_set *tools = lone_shielded_tool();
    struct thread *thread = LIKELY(name) ? count_directly(tools, true, NULL) : NULL;
    if (UNLIKELY(!thread)) {
        push_slowly(name, NULL, NULL, scope);
        return;
    }
    if (scope)
        *scope = (lapse_scope){tools, thread->serial};
    if (LIKELY(span_stack_depth(&thread->regions) == 1))
        keep_outermost_name(thread, name);
    struct tool *tool = tools->tools[0];
    BEHIND_SHIELD(tool, if (shield_open_span(tool, SPAN_REGION, key_of(thread, SPAN_REGION), 0))
                            tools->direct.push(name));
}

EVENT_PATH NOINLINE static void pop_shielded(const lapse_scope *scope) {
    const struct tool_set *tools = lone_shielded_tool();
    const struct thread *thread = count_directly(tools, false, scope);
    if (UNLIKELY(!thread)) {
        pop_slowly(scope);
        return;
    }
    struct tool *tool = tools->tools[0];
    uint32_t key = key_of(thread, SPAN_REGION);
    BEHIND_SHIELD(tool, {
        if (LIKELY(shield_drop_last_span(tool, key, 0)))
            tools->direct.pop();
        else
            span_end(tool, SPAN_REGION, key, 0);
    });
}

EVENT_PATH void lapse_region_push(const char *name) {
    const struct tool_set *tools = LOAD_ACQUIRE(dispatch.direct);
    if (LIKELY(name && count_directly(tools, true, NULL)))
        tools->direct.push(name);
    else
        push_shielded(name, NULL);
}

EVENT_PATH void lapse_region_pop(void) {
    const struct tool_set *tools = LOAD_ACQUIRE(dispatch.direct);
    if (LIKELY(count_directly(tools, false, NULL)))
        tools->direct.pop();
    else if (LOAD(lapse_listening))
        pop_shielded(NULL);
}

EVENT_PATH void lapse_scope_push(lapse_scope *scope, const char *name) {
    const struct tool_set *tools = LOAD_ACQUIRE(dispatch.direct);
    const struct thread *thread = LIKELY(name) ? count_directly(tools, true, NULL) : NULL;
    if (UNLIKELY(!thread)) {
        push_shielded(name, scope);
        return;
    }
    *scope = (lapse_scope){tools, thread->serial};
    if (LIKELY(tools->direct.push_scope))
        tools->direct.push_scope(name, (uintptr_t)scope);
    else
        tools->direct.push(name);
}

EVENT_PATH void lapse_scope_pop(const lapse_scope *scope) {
    const struct tool_set *tools = LOAD_ACQUIRE(dispatch.direct);
    if (UNLIKELY(!count_directly(tools, false, scope))) {
        if (scope->tools_)
            pop_shielded(scope);
    } else if (LIKELY(tools->direct.pop_scope)) {
        tools->direct.pop_scope((uintptr_t)scope);
    } else {
        tools->direct.pop();
    }
}

void lapse_region_push_with(const char *name, const lapse_attributes *attributes) {
    lapse_attributes whole;
    push_slowly(name, whole_attributes(attributes, &whole), NULL, NULL);
}

void lapse_scope_push_with(lapse_scope *scope, const char *name,
                           const lapse_attributes *attributes) {
    lapse_attributes whole;
    push_slowly(name, whole_attributes(attributes, &whole), NULL, scope);
}

void lapse_lap_push(int64_t iteration) {
    push_slowly(LAPSE_LAP_NAME, NULL, &iteration, NULL);
}

void lapse_scope_push_lap(lapse_scope *scope, int64_t iteration) {
    push_slowly(LAPSE_LAP_NAME, NULL, &iteration, scope);
}

int lapse_region_depth(void) {
    const struct thread *thread = LOAD(lapse_listening) ? thread_self() : NULL;
    size_t depth = thread ? span_stack_depth(&thread->regions) : 0;
    return depth < INT_MAX ? (int)depth : INT_MAX;
}

void lapse_copy_begin(const char *to_space, const char *to_label, const void *to,
                      const char *from_space, const char *from_label, const void *from,
                      uint64_t bytes) {
    if (!host_listens())
        return;
    const struct tool_set *tools = tools_unless_paused();
    struct thread *thread = thread_enter();
    if (thread) {
        tools = span_stack_push(&thread->copies, tools);
        thread_leave(&thread->head);
    }
    EACH_TOOL (tool, tools)
        WITH_TOOL(tool, {
            if (span_may_begin(tool, SPAN_COPY, key_of(thread, SPAN_COPY), 0) &&
                tool->hooks.begin_deep_copy)
                tool->hooks.begin_deep_copy(space_named(to_space), name_or_unnamed(to_label), to,
                                            space_named(from_space), name_or_unnamed(from_label),
                                            from, bytes);
        });
}

void lapse_copy_end(void) {
    end_span(SPAN_COPY, NULL);
}
