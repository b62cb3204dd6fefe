/* The tools, and which of them get events now. */
#ifndef LAPSE_DISPATCH_TOOL_SET_H
#define LAPSE_DISPATCH_TOOL_SET_H

#include "support/open_starts.h"

#include <lapse/tool.h>

/* For what every event touches, so that with cold caches it costs one page. */
#define ON_HOT_PAGE __attribute__((section("lapse_hot"), aligned(CACHE_LINE)))

enum {
    /* Each tool has an index, under which its ids for sections and kernels are kept. */
    CALLBACKS_INDEX = 0,
    MAX_TOOLS = 16
};

/* Never freed, because another thread may still be calling it. */
struct tool {
    lapse_callbacks hooks;
    unsigned index;
    bool shielded;
    bool attached; /* it knows Lapse: it exports lapse_tool_attach, or is the program's own */
    bool wants_fences;
    bool running; /* between init and finalize */
    /* An earlier tool with the same event hooks, which gets the events for both; or NULL. */
    struct tool *shares_with;
    struct open_starts open_spans; /* of a shielded tool */
    uint32_t jumps_mended;         /* host_lock.jumps when those were last repaired */
};

/* It never changes and is never freed, so its address stands for the set. */
struct tool_set {
    /* The hooks of its one tool for sections and regions. All but the two for scopes are replaced
     * by no-ops where they are missing. */
    struct direct_hooks {
        lapse_hook_start_profile_section *start;
        lapse_hook_stop_profile_section *stop;
        lapse_hook_push_profile_region *push;
        lapse_hook_pop_profile_region *pop;
        void (*push_scope)(const char *name, uintptr_t scope);
        void (*pop_scope)(uintptr_t scope);
        lapse_hook_create_profile_section *create;
        lapse_hook_destroy_profile_section *destroy;
    } direct;
    unsigned direct_index, count;
    bool can_be_direct, has_shield;
    struct tool *tools[MAX_TOOLS], *by_index[MAX_TOOLS];
    const struct tool_set *older;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `tool` is being declared */
#define EACH_TOOL(tool, set)                                                                       \
    for (struct tool *const *at_ = (set)->tools, *const *end_ = at_ + (set)->count, *tool;         \
         at_ < end_ && (tool = *at_++, true);)
/* Ends go out in the reverse order of begins, so that one tool's span encloses the next one's. */
#define EACH_TOOL_BACKWARDS(tool, set)                                                             \
    for (struct tool *const *end_ = (set)->tools, *const *at_ = end_ + (set)->count, *tool;        \
         at_ > end_ && (tool = *--at_, true);)
/* NOLINTEND(bugprone-macro-parentheses) */

extern HIDDEN const struct tool_set no_tools;

extern HIDDEN struct dispatch_state {
    /* The present set while its direct hooks may simply be called: there is no pause, shield, fence
     * or second tool. Else NULL. */
    const struct tool_set *direct;
    /* The same for a set of just one tool, which is shielded. */
    const struct tool_set *shielded;
    const struct tool_set *present;
    uintptr_t first_thread; /* the identity of the thread that has the static record */
    void (*fence)(uint32_t device);
    unsigned pauses;
    bool has_started, fence_is_kokkos;
} dispatch;

static inline const struct tool_set *tools_present(void) {
    return LOAD_ACQUIRE(dispatch.present);
}

/* Those that get a begin. */
static inline const struct tool_set *tools_unless_paused(void) {
    return LOAD(dispatch.pauses) ? &no_tools : tools_present();
}

static inline bool tool_set_has(const struct tool_set *set, const struct tool *tool) {
    return set->by_index[tool->index] == tool;
}

/* These two take no lock. */
void tool_set_pause(void);
void tool_tell_of_pause(const struct tool *tool);

/* These need host_lock. */

/* Makes the running ones among `tools` the present set. With `keeps_depth`, regions are counted
 * even if there are none. */
void tool_set_publish(struct tool *const tools[MAX_TOOLS], bool keeps_depth);
/* After dispatch.fence has changed. */
void tool_set_choose_path(void);

#endif
