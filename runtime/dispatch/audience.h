/* The tools, and which of them hear events now. */
#ifndef LAPSE_DISPATCH_AUDIENCE_H
#define LAPSE_DISPATCH_AUDIENCE_H

#include "support/compiler.h"

#include <lapse/tool.h>

enum {
    /* Each tool has a lane, under which its ids for sections and kernels are kept. */
    CALLBACKS_LANE = 0,
    LANES = 16
};

/* Never freed, because another thread may still be calling it. */
struct tool {
    lapse_callbacks hooks;
    unsigned lane;
    /* An earlier tool with the same event hooks, which gets the events for both; or NULL. */
    struct tool *shares_with;
    bool shielded;
    bool attached; /* it knows Lapse: it exports lapse_tool_attach, or is the program's own */
    bool wants_fences;
    bool running; /* between init and finalize; read and written under host_lock */
};

/* The hooks that are called most. None is NULL: a missing one is replaced by a no-op. */
struct hot_hooks {
    lapse_hook_start_profile_section *start;
    lapse_hook_stop_profile_section *stop;
    lapse_hook_push_profile_region *push;
    lapse_hook_pop_profile_region *pop;
    size_t lane;
    lapse_hook_create_profile_section *create;
    lapse_hook_destroy_profile_section *destroy;
};

/* A set of tools. It never changes and is never freed, so its address stands for the set. */
struct audience {
    /* Those of the tools that have any, or one entry of no-ops. For the direct path only. */
    size_t hot_count;
    struct hot_hooks hot[LANES];
    size_t count;
    struct tool *tools[LANES + 1], *backwards[LANES + 1]; /* each ends in NULL */
    struct tool *in_lane[LANES];
    const struct audience *older;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `tool` is being declared */
#define EACH_TOOL_IN(tool, list)                                                                   \
    for (struct tool *const *tool##_at = (list), *tool; ((tool) = *tool##_at); tool##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */
#define EACH_TOOL(tool, audience) EACH_TOOL_IN(tool, (audience)->tools)
/* Ends go out in the reverse order of begins, so that one tool's span encloses the next one's. */
#define EACH_TOOL_BACKWARDS(tool, audience) EACH_TOOL_IN(tool, (audience)->backwards)

extern HIDDEN const struct audience nobody;

extern HIDDEN struct hearing {
    /* The present audience while its hooks may simply be called: no pause, shield or fence. Else an
     * audience that nothing was ever begun with, so one comparison sends a call the slow way. */
    const struct audience *direct;
    const struct audience *present;
    unsigned pauses;
    void (*fence)(uint32_t device);
} hearing;

static inline const struct audience *audience_present(void) {
    return LOAD_ACQUIRE(hearing.present);
}

/* Who hears a begin. */
static inline const struct audience *audience_unless_paused(void) {
    return LOAD(hearing.pauses) ? &nobody : audience_present();
}

static inline bool audience_has(const struct audience *audience, const struct tool *tool) {
    return audience->in_lane[tool->lane] == tool;
}

/* These need host_lock. */

/* Makes the running ones among `lanes` the present audience. With `keep_depth`, regions are counted
 * even if there are none. */
void audience_publish(struct tool *const lanes[LANES], bool keep_depth);
void audience_set_fence(void (*fence)(uint32_t device));

#endif
