#include "dispatch/tool_set.h"

#include "support/arena.h"
#include "support/message.h"

#include <lapse/lapse.h>
#include <string.h>

unsigned lapse_listening = LAPSE_LISTENING | LAPSE_LISTENING_TO_SECTIONS;

static void ignore_id(uint32_t id) {
    (void)id;
}

static void ignore_name(const char *name) {
    (void)name;
}

static void ignore(void) {}

static void ignore_section(const char *name, uint32_t *id) {
    (void)name, (void)id;
}

const struct tool_set no_tools = {
    .direct = {ignore_id, ignore_id, ignore_name, ignore, NULL, NULL, ignore_section, ignore_id}};
ON_HOT_PAGE struct dispatch_state dispatch = {.present = &no_tools};
ON_HOT_PAGE static struct tool_set first_set;

static const struct tool_set *newest = &no_tools;
/* What dispatch.direct or dispatch.shielded is when there is no pause. */
static const struct tool_set *unpaused;

/* It takes no lock, so that a signal handler may pause. Whoever stores last has seen every change.
 */
static void refresh_direct(void) {
    for (const struct tool_set *stored = &no_tools;;) {
        const struct tool_set *wanted = __atomic_load_n(&dispatch.pauses, __ATOMIC_SEQ_CST)
                                            ? NULL
                                            : __atomic_load_n(&unpaused, __ATOMIC_SEQ_CST);
        if (wanted == stored)
            return;
        bool has_shield = wanted && wanted->has_shield;
        __atomic_store_n(&dispatch.direct, has_shield ? NULL : wanted, __ATOMIC_SEQ_CST);
        __atomic_store_n(&dispatch.shielded, has_shield ? wanted : NULL, __ATOMIC_SEQ_CST);
        stored = wanted;
    }
}

void tool_tell_of_pause(const struct tool *tool) {
    for (int told = -1, is_paused; !tool->shielded && tool->hooks.set_paused; told = is_paused) {
        is_paused = __atomic_load_n(&dispatch.pauses, __ATOMIC_SEQ_CST) != 0;
        if (is_paused == told)
            return;
        tool->hooks.set_paused(is_paused);
    }
}

static void announce_pauses(void) {
    refresh_direct();
    const struct tool_set *present = tools_present();
    EACH_TOOL (tool, present)
        tool_tell_of_pause(tool);
}

void tool_set_pause(void) {
    __atomic_fetch_add(&dispatch.pauses, 1, __ATOMIC_SEQ_CST);
    announce_pauses();
}

void lapse_resume(void) {
    unsigned pauses = LOAD(dispatch.pauses);
    while (pauses && !__atomic_compare_exchange_n(&dispatch.pauses, &pauses, pauses - 1, false,
                                                  __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
    }
    if (!pauses && tools_present()->count)
        message_once("lapse_resume was called with no pause in force, and is ignored. Check that "
                     "each resume has its pause");
    announce_pauses();
}

void tool_set_choose_path(void) {
    const struct tool_set *set = dispatch.present;
    bool is_direct = set->can_be_direct;
    EACH_TOOL (tool, set)
        is_direct &= !(dispatch.fence && tool->wants_fences &&
                       (tool->hooks.push_profile_region || tool->hooks.pop_profile_region));
    __atomic_store_n(&unpaused, is_direct ? set : NULL, __ATOMIC_SEQ_CST);
    refresh_direct();
}

static void find_direct_hooks(struct tool_set *set) {
    const struct direct_hooks *none = &no_tools.direct;
    set->direct = *none;
    set->can_be_direct = true;
    EACH_TOOL (tool, set) {
        const lapse_callbacks *hooks = &tool->hooks;
#define OR_NONE(member, hook) .member = hooks->hook ? hooks->hook : none->member
        struct direct_hooks direct = {
            OR_NONE(start, start_profile_section),   OR_NONE(stop, stop_profile_section),
            OR_NONE(push, push_profile_region),      OR_NONE(pop, pop_profile_region),
            OR_NONE(push_scope, push_scope),         OR_NONE(pop_scope, pop_scope),
            OR_NONE(create, create_profile_section), OR_NONE(destroy, destroy_profile_section)};
        set->has_shield |= tool->shielded;
        if ((tool->shielded && (set->count > 1 || hooks->pop_scope)) ||
            (hooks->push_region_with && !hooks->push_profile_region) ||
            (hooks->create_section_with && !hooks->create_profile_section))
            set->can_be_direct = false;
        if (memcmp(&direct, none, sizeof direct) != 0) {
            set->can_be_direct &= memcmp(&set->direct, none, sizeof direct) == 0;
            set->direct = direct;
            set->direct_index = tool->index;
        }
    }
}

static void gather(struct tool_set *set, struct tool *const tools[MAX_TOOLS], bool innermost) {
    for (size_t index = 0; index < MAX_TOOLS; index++) {
        struct tool *tool = tools[index];
        if (!tool || !tool->running)
            continue;
        tool = tool->shares_with ? tool->shares_with : tool;
        if (!tool_set_has(set, tool) && innermost == !!(tool->hooks.flags & LAPSE_TOOL_INNERMOST))
            set->tools[set->count++] = set->by_index[tool->index] = tool;
    }
}

/* Sets are used again, so a program that switches its callbacks at every step does not grow. */
static const struct tool_set *set_of(struct tool *const tools[MAX_TOOLS]) {
    struct tool_set wanted = {.older = newest};
    gather(&wanted, tools, false);
    gather(&wanted, tools, true);
    for (const struct tool_set *known = newest; known; known = known->older)
        if (memcmp(known->by_index, wanted.by_index, sizeof wanted.by_index) == 0)
            return known;
    find_direct_hooks(&wanted);
    struct tool_set *set = first_set.count ? arena_allocate(sizeof *set) : &first_set;
    if (!set)
        return &no_tools;
    *set = wanted;
    return newest = set;
}

void tool_set_publish(struct tool *const tools[MAX_TOOLS], bool keeps_depth) {
    const struct tool_set *set = set_of(tools);
    unsigned listening = set->count || keeps_depth ? LAPSE_LISTENING : 0;
    EACH_TOOL (tool, set)
        if (tool->hooks.start_profile_section || tool->hooks.stop_profile_section)
            listening |= LAPSE_LISTENING_TO_SECTIONS;
    STORE_RELEASE(dispatch.present, set);
    tool_set_choose_path();
    STORE(lapse_listening, listening);
}
