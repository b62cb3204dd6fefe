/* One thread's open regions, or copies. An end must go to the tools that got its begin, and those
 * seldom change, so the stack holds segments: a set of tools, and a count of begins. */
#ifndef LAPSE_DISPATCH_SPAN_STACK_H
#define LAPSE_DISPATCH_SPAN_STACK_H

#include "dispatch/tool_set.h"
#include "support/arena.h"
#include "support/bounds.h"

struct stack_segment {
    const struct tool_set *tools;
    size_t count;
};

struct span_stack {
    struct stack_segment top;
    size_t depth_below, segments_below;
    struct stack_segment *below;
};

static inline size_t span_stack_depth(const struct span_stack *stack) {
    return LOAD(stack->depth_below) + LOAD(stack->top.count);
}

/* Returns whom to tell: `tools`, or past the nesting limit those of the deepest segment. */
static inline const struct tool_set *span_stack_push(struct span_stack *stack,
                                                     const struct tool_set *tools) {
    if (stack->top.tools != tools && stack->top.count && stack->segments_below < MAX_NESTING &&
        (stack->below || (stack->below = arena_allocate(MAX_NESTING * sizeof *stack->below)))) {
        stack->below[stack->segments_below++] = stack->top;
        STORE(stack->depth_below, stack->depth_below + stack->top.count);
        STORE(stack->top.count, 0);
    }
    if (!stack->top.count)
        stack->top.tools = tools;
    STORE(stack->top.count, stack->top.count + 1);
    return stack->top.tools;
}

/* Removes the latest begin that `wanted` got, else the latest of all. Returns who got it, or NULL
 * if nothing is open. */
static inline const struct tool_set *span_stack_pop(struct span_stack *stack,
                                                    const struct tool_set *wanted) {
    while (!stack->top.count) {
        if (!stack->segments_below)
            return NULL;
        struct stack_segment segment = stack->below[--stack->segments_below];
        stack->top.tools = segment.tools;
        STORE(stack->top.count, segment.count);
        STORE(stack->depth_below, stack->depth_below - segment.count);
    }
    for (size_t at = stack->segments_below; wanted && wanted != stack->top.tools && at--;) {
        if (stack->below[at].tools == wanted && stack->below[at].count) {
            stack->below[at].count--;
            STORE(stack->depth_below, stack->depth_below - 1);
            return wanted;
        }
    }
    STORE(stack->top.count, stack->top.count - 1);
    return stack->top.tools;
}

#endif
