#include "audience.h"

#include "support/message.h"
#include "thread.h"

#include <lapse/lapse.h>
#include <stdlib.h>
#include <string.h>

unsigned lapse_listening = LAPSE_LISTENING | LAPSE_LISTENING_TO_SECTIONS;

const struct audience nobody;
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

static void choose_path(void) {
    const struct audience *path = hearing.present;
    EACH_TOOL (tool, hearing.present)
        if (tool->shielded || (tool->wants_fences && hearing.fence))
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

static void find_only_tool(struct audience *audience) {
    const struct tool *only = NULL;
    EACH_TOOL (tool, audience) {
        if (!hears_sections(tool) && !tool->hooks.push_profile_region &&
            !tool->hooks.push_region_with && !tool->hooks.pop_profile_region)
            continue;
        if (only)
            return;
        only = tool;
    }
    if (!only)
        return;
    audience->only_start = only->hooks.start_profile_section;
    audience->only_stop = only->hooks.stop_profile_section;
    audience->only_push = only->hooks.push_profile_region;
    audience->only_pop = only->hooks.pop_profile_region;
    audience->only_lane = only->lane;
}

/* Sets are used again, so a program that switches its callbacks at every step does not grow. */
static const struct audience *audience_of(struct tool *const lanes[LANES]) {
    struct audience wanted = {.older = newest};
    for (size_t lane = 0; lane < LANES; lane++)
        if (lanes[lane] && lanes[lane]->running)
            wanted.tools[wanted.count++] = wanted.in_lane[lane] = lanes[lane];
    for (const struct audience *known = newest; known; known = known->older)
        if (memcmp(known->in_lane, wanted.in_lane, sizeof wanted.in_lane) == 0)
            return known;
    find_only_tool(&wanted);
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
