/* One thread's open regions, or copies. An end must go to the tools that heard its begin, and those
 * seldom change, so the stack holds runs of begins with one audience. */
#ifndef LAPSE_DISPATCH_NEST_H
#define LAPSE_DISPATCH_NEST_H

#include "support/bounds.h"
#include "support/compiler.h"

#include <stddef.h>

struct run {
    const struct audience *audience;
    size_t count;
};

struct nest {
    struct run top;
    size_t depth_below, runs_below;
    struct run below[MAX_NESTING];
};

static inline size_t nest_depth(const struct nest *nest) {
    return LOAD(nest->depth_below) + LOAD(nest->top.count);
}

static inline void nest_clear(struct nest *nest) {
    STORE(nest->top.count, 0);
    STORE(nest->depth_below, 0);
    nest->runs_below = 0;
}

/* Returns whom to tell: `audience`, or past the nesting limit that of the deepest run. */
static inline const struct audience *nest_push(struct nest *nest, const struct audience *audience) {
    if (nest->top.audience != audience && nest->top.count && nest->runs_below < MAX_NESTING) {
        nest->below[nest->runs_below++] = nest->top;
        STORE(nest->depth_below, nest->depth_below + nest->top.count);
        STORE(nest->top.count, 0);
    }
    if (!nest->top.count)
        nest->top.audience = audience;
    STORE(nest->top.count, nest->top.count + 1);
    return nest->top.audience;
}

/* Returns who heard the begin, or NULL if nothing is open. */
static inline const struct audience *nest_pop(struct nest *nest) {
    if (!nest->top.count) {
        if (!nest->runs_below)
            return NULL;
        struct run run = nest->below[--nest->runs_below];
        nest->top.audience = run.audience;
        STORE(nest->top.count, run.count);
        STORE(nest->depth_below, nest->depth_below - run.count);
    }
    STORE(nest->top.count, nest->top.count - 1);
    return nest->top.audience;
}

#endif
