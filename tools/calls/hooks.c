/* The hooks on the event path. */
#include "calls/recording.h"
#include "calls/sections.h"
#include "calls/spans.h"

LAPSE_HOOK(push_profile_region)(const char *name) {
    struct thread *thread = thread_enter();
    if (UNLIKELY(!thread))
        return;
    span_begin(thread, row_named(thread, name, KIND_REGION), TOKEN_REGION, NULL);
    thread_leave(thread);
}

LAPSE_HOOK(pop_profile_region)(void) {
    span_end_hook(TOKEN_REGION);
}

LAPSE_HOOK(create_profile_section)(const char *name, uint32_t *id) {
    *id = NO_SECTION;
    struct thread *thread = thread_enter();
    if (UNLIKELY(!thread))
        return;
    *id = section_create(thread, row_named(thread, name, KIND_SECTION));
    thread_leave(thread);
}

LAPSE_HOOK(start_profile_section)(uint32_t id) {
    struct thread *thread = thread_enter();
    if (UNLIKELY(!thread))
        return;
    section_start(thread, id);
    thread_leave(thread);
}

LAPSE_HOOK(stop_profile_section)(uint32_t id) {
    struct thread *thread = thread_enter_for(true);
    if (UNLIKELY(!thread))
        return;
    section_stop(thread, id);
    thread_leave(thread);
}

LAPSE_HOOK(destroy_profile_section)(uint32_t id) {
    /* A forked child that only runs its parent's destructors leaves no files. */
    struct thread *thread = LIKELY(recording_has_begun()) ? thread_enter() : NULL;
    if (UNLIKELY(!thread))
        return;
    sections_destroy(thread, id);
    thread_leave(thread);
}
