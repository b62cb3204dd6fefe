/* The tools, and which of them hear events now. */
#ifndef LAPSE_AUDIENCE_H
#define LAPSE_AUDIENCE_H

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
    bool shielded;
    bool attached; /* it knows Lapse: it exports lapse_tool_attach, or is the program's own */
    bool wants_fences;
    bool running; /* between init and finalize; read and written under host_lock */
};

/* A set of tools. It never changes and is never freed, so its address stands for the set. */
struct audience {
    /* The hooks of the only tool that has any of them, for a tail call. Else NULL. */
    lapse_hook_start_profile_section *only_start;
    lapse_hook_stop_profile_section *only_stop;
    lapse_hook_push_profile_region *only_push;
    lapse_hook_pop_profile_region *only_pop;
    unsigned only_lane;
    size_t count;
    struct tool *tools[LANES];
    struct tool *in_lane[LANES];
    const struct audience *older;
};

#define EACH_TOOL(tool, audience)                                                                  \
    for (struct tool *const *tool##_at = (audience)->tools, *tool;                                 \
         tool##_at < (audience)->tools + (audience)->count && ((tool) = *tool##_at, true);         \
         tool##_at++)

/* Ends go out in the reverse order of begins, so that one tool's span encloses the next one's. */
#define EACH_TOOL_BACKWARDS(tool, audience)                                                        \
    for (struct tool *const *tool##_at = (audience)->tools + (audience)->count, *tool;             \
         tool##_at > (audience)->tools && ((tool) = *--tool##_at, true);)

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
