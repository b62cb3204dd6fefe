#include "dispatch/audience.h"

#include "dispatch/thread.h"
#include "support/message.h"

#include <lapse/lapse.h>
#include <stdlib.h>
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

const struct audience nobody = {
    .hot_count = 1,
    .hot = {{ignore_id, ignore_id, ignore_name, ignore, 0, ignore_section, ignore_id}}};
static const struct audience indirect;
_Alignas(CACHE_LINE) struct hearing hearing = {.direct = &indirect, .present = &nobody};

static const struct audience *newest = &nobody;
/* What hearing.direct is when there is no pause. */
static const struct audience *unpaused = &indirect;

/* Without a lock, so that a signal handler may pause: whoever stores last has seen the last change.
 */
static void refresh_direct(void) {
    const struct audience *stored = NULL;
    for (;;) {
        const struct audience *wanted = __atomic_load_n(&hearing.pauses, __ATOMIC_SEQ_CST)
                                            ? &indirect
                                            : __atomic_load_n(&unpaused, __ATOMIC_SEQ_CST);
        if (wanted == stored)
            return;
        __atomic_store_n(&hearing.direct, stored = wanted, __ATOMIC_SEQ_CST);
    }
}

void lapse_pause(void) {
    __atomic_fetch_add(&hearing.pauses, 1, __ATOMIC_SEQ_CST);
    refresh_direct();
}

void lapse_resume(void) {
    unsigned pauses = LOAD(hearing.pauses);
    while (pauses && !__atomic_compare_exchange_n(&hearing.pauses, &pauses, pauses - 1, false,
                                                  __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
    }
    if (!pauses && audience_present()->count)
        message_once("lapse_resume was called with no pause in force, and is ignored. Check that "
                     "each resume has its pause");
    refresh_direct();
}

static bool needs_slow_path(const struct tool *tool) {
    const lapse_callbacks *hooks = &tool->hooks;
    return tool->shielded || (tool->wants_fences && hearing.fence) ||
           (hooks->push_region_with && !hooks->push_profile_region) ||
           (hooks->create_section_with && !hooks->create_profile_section);
}

static void choose_path(void) {
    const struct audience *path = hearing.present;
    EACH_TOOL (tool, hearing.present)
        if (needs_slow_path(tool))
            path = &indirect;
    __atomic_store_n(&unpaused, path, __ATOMIC_SEQ_CST);
    refresh_direct();
}

void audience_set_fence(void (*fence)(uint32_t device)) {
    STORE_RELEASE(hearing.fence, fence);
    if (hearing.present->count)
        choose_path();
}

static bool hears_sections(const struct tool *tool) {
    return tool->hooks.start_profile_section || tool->hooks.stop_profile_section;
}

static void collect_hot_hooks(struct audience *audience) {
    const struct hot_hooks *none = nobody.hot;
    EACH_TOOL (tool, audience) {
#define HOT(hot, hook) .hot = tool->hooks.hook ? tool->hooks.hook : none->hot
        struct hot_hooks hot = {
            HOT(start, start_profile_section),   HOT(stop, stop_profile_section),
            HOT(push, push_profile_region),      HOT(pop, pop_profile_region),
            HOT(create, create_profile_section), HOT(destroy, destroy_profile_section)};
        if (memcmp(&hot, none, sizeof hot) != 0) {
            hot.lane = tool->lane;
            audience->hot[audience->hot_count++] = hot;
        }
    }
    if (!audience->hot_count)
        audience->hot[audience->hot_count++] = *none;
}

static void gather(struct audience *audience, struct tool *const lanes[LANES], bool innermost) {
    for (size_t lane = 0; lane < LANES; lane++) {
        struct tool *tool = lanes[lane];
        if (!tool || !tool->running)
            continue;
        tool = tool->shares_with ? tool->shares_with : tool;
        if (!audience_has(audience, tool) &&
            innermost == !!(tool->hooks.flags & LAPSE_TOOL_INNERMOST))
            audience->tools[audience->count++] = audience->in_lane[tool->lane] = tool;
    }
}

/* Sets are used again, so a program that switches its callbacks at every step does not grow. */
static const struct audience *audience_of(struct tool *const lanes[LANES]) {
    struct audience wanted = {.older = newest};
    gather(&wanted, lanes, false);
    gather(&wanted, lanes, true);
    for (const struct audience *known = newest; known; known = known->older)
        if (memcmp(known->in_lane, wanted.in_lane, sizeof wanted.in_lane) == 0)
            return known;
    for (size_t i = 0; i < wanted.count; i++)
        wanted.backwards[i] = wanted.tools[wanted.count - 1 - i];
    collect_hot_hooks(&wanted);
    struct audience *audience = malloc(sizeof *audience);
    if (!audience) {
        message_once("out of memory: the tools get no more events. Raise the memory limit");
        return &nobody;
    }
    *audience = wanted;
    return newest = audience;
}

/* Their pops must still arrive, or a later tool would find the stacks too deep. */
static bool any_region_open(void) {
    for (const struct thread *thread = thread_newest(); thread; thread = thread->older)
        if (nest_depth(&thread->regions) || nest_depth(&thread->copies))
            return true;
    return false;
}

void audience_publish(struct tool *const lanes[LANES], bool keep_depth) {
    const struct audience *audience = audience_of(lanes);
    unsigned listening = audience->count || keep_depth || any_region_open() ? LAPSE_LISTENING : 0;
    EACH_TOOL (tool, audience)
        if (hears_sections(tool))
            listening |= LAPSE_LISTENING_TO_SECTIONS;
    STORE_RELEASE(hearing.present, audience);
    choose_path();
    STORE(lapse_listening, listening);
}
