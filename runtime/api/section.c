/* Sections in every case, and ranges. section_direct.c has the usual case. */
#include "api/section.h"

#include "dispatch/pairing.h"
#include "dispatch/shield.h"
#include "load/host.h"

#include <errno.h>
#include <stdlib.h>

static void call_create(const struct tool *tool, int kind, const char *name,
                        const lapse_attributes *attributes, uint32_t *id) {
    const lapse_callbacks *hooks = &tool->hooks;
    if (kind == SLOT_RANGE && hooks->create_range)
        hooks->create_range(name, attributes, id);
    else if (hooks->create_section_with && (attributes || !hooks->create_profile_section))
        hooks->create_section_with(name, attributes ? attributes : &no_attributes, id);
    else if (hooks->create_profile_section)
        hooks->create_profile_section(name, id);
}

ALWAYS_INLINE void tell_create(const struct tool *tool, struct slot *slot, int kind,
                               const char *name, const lapse_attributes *attributes) {
    /* Some tools write no id, and use this one as their key. */
    uint32_t id = slot_short_id(LOAD(slot->handle));
    WITH_TOOL(tool, call_create(tool, kind, name, attributes, &id));
    STORE(slot->ids[tool->lane], id);
}

static COLD bool grow_text(struct slot *slot, size_t size) {
    int saved_errno = errno;
    char *text = realloc(slot->long_text, size);
    errno = saved_errno;
    if (text) {
        slot->long_text = text;
        slot->long_capacity = size;
    }
    return text != NULL;
}

void section_keep_long_description(struct slot *slot, const char *name, size_t name_size,
                                   const char *file) {
    size_t file_size = file ? strlen(file) + 1 : 0;
    size_t size = name_size + file_size;
    char *text = slot->short_text;
    if (size > sizeof slot->short_text) {
        if (size > slot->long_capacity && !grow_text(slot, size)) {
            slot->name = UNNAMED;
            return;
        }
        text = slot->long_text;
    }
    slot->name = memcpy(text, name, name_size);
    if (file)
        slot->file = memcpy(text + name_size, file, file_size);
}

/* Callbacks that replace others take over their ids, unless they choose ids in another way. */
static bool knows_section(const struct tool *tool, const struct audience *told) {
    const struct tool *earlier = told->in_lane[tool->lane];
    const lapse_callbacks *hooks = &tool->hooks;
    return earlier == tool ||
           (earlier && ((!hooks->create_profile_section && !hooks->create_section_with) ||
                        (hooks->create_profile_section == earlier->hooks.create_profile_section &&
                         hooks->create_section_with == earlier->hooks.create_section_with)));
}

/* Tells the tools that arrived after the section was created. Returns the present audience. */
static const struct audience *catch_up(struct slot *slot, uint64_t handle) {
    const struct audience *audience = audience_present();
    if (LIKELY(LOAD_ACQUIRE(slot->audience) == audience) || !audience->count)
        return audience;
    struct hold hold = hold_begin();
    audience = LOAD(slot->handle) == handle ? audience_present() : &nobody;
    lapse_attributes attributes = {sizeof attributes, slot->category, slot->line, slot->file};
    EACH_TOOL (tool, audience)
        if (!knows_section(tool, slot->audience))
            tell_create(tool, slot, SLOT_SECTION, slot->name,
                        slot->has_attributes ? &attributes : NULL);
    if (audience->count)
        STORE_RELEASE(slot->audience, audience);
    hold_end(hold);
    return audience;
}

lapse_section *section_create_slowly(const char *name, const lapse_attributes *attributes) {
    struct thread *thread = thread_self();
    host_ensure_started();
    struct slot *slot = LIKELY(thread) ? slot_take(thread) : NULL;
    if (UNLIKELY(!slot))
        return NULL;
    name = name_or_unnamed(name);
    section_keep_description(slot, name, attributes);
    STORE(slot->open, 0);
    const struct audience *audience = lock_is_mine(&host_lock) ? &nobody : audience_present();
    uint64_t handle = slot_open(slot, SLOT_SECTION, audience);
    EACH_TOOL (tool, audience)
        tell_create(tool, slot, SLOT_SECTION, name, attributes);
    return (lapse_section *)handle;
}

lapse_section *lapse_section_create_with(const char *name, const lapse_attributes *attributes) {
    lapse_attributes whole;
    return section_create_slowly(name, whole_attributes(attributes, &whole));
}

void section_destroy_slowly(uint64_t handle) {
    struct slot *slot = slot_close(handle, SLOT_SECTION, SLOT_SECTION);
    if (UNLIKELY(!slot))
        return;
    struct thread *thread = thread_self();
    const struct audience *told = LOAD_ACQUIRE(slot->audience);
    bool inside = lock_is_mine(&host_lock);
    EACH_TOOL_BACKWARDS (tool, audience_present())
        if (knows_section(tool, told) && !(inside && tool->shielded))
            TELL(tool, destroy_profile_section, (id_in(slot, tool->lane)));
    if (thread && UNLIKELY(LOAD(thread->dropped_count)))
        pairing_forget(thread, handle);
    slot_give_back(thread, slot);
}

static void tell_start(const struct audience *audience, const struct slot *slot) {
    EACH_TOOL (tool, audience)
        TELL(tool, start_profile_section, (id_in(slot, tool->lane)));
}

static void tell_stop(const struct audience *audience, const struct slot *slot) {
    EACH_TOOL_BACKWARDS (tool, audience)
        TELL(tool, stop_profile_section, (id_in(slot, tool->lane)));
}

static struct slot *find_or_warn(uint64_t handle) {
    struct slot *slot = slot_find(handle);
    if (!slot)
        slot_warn_stale(handle);
    return slot;
}

void section_start_slowly(uint64_t handle) {
    struct thread *thread = host_enter();
    struct slot *slot = thread ? find_or_warn(handle) : NULL;
    if (slot && pairing_start(thread, slot, handle, LOAD(hearing.pauses) > 0))
        tell_start(catch_up(slot, handle), slot);
}

void section_stop_slowly(uint64_t handle) {
    struct thread *thread = host_enter();
    struct slot *slot = thread ? find_or_warn(handle) : NULL;
    if (slot && pairing_stop(thread, slot, handle))
        tell_stop(catch_up(slot, handle), slot);
}

lapse_range lapse_range_begin_with(const char *name, const lapse_attributes *attributes) {
    struct thread *thread = host_enter();
    const struct audience *audience = audience_unless_paused();
    struct slot *slot = thread && audience->count ? slot_take(thread) : NULL;
    if (!slot)
        return 0;
    lapse_attributes whole;
    attributes = whole_attributes(attributes, &whole);
    uint64_t handle = slot_open(slot, SLOT_RANGE, audience);
    EACH_TOOL (tool, audience)
        tell_create(tool, slot, SLOT_RANGE, name_or_unnamed(name), attributes);
    tell_start(audience, slot);
    return handle;
}

lapse_range lapse_range_begin(const char *name) {
    return lapse_range_begin_with(name, NULL);
}

void lapse_range_end(lapse_range range) {
    struct slot *slot = range ? slot_close(range, SLOT_RANGE, SLOT_RANGE) : NULL;
    if (!slot)
        return;
    bool inside = lock_is_mine(&host_lock);
    EACH_TOOL_BACKWARDS (tool, audience_present()) {
        if (!audience_has(slot->audience, tool) || (inside && tool->shielded))
            continue;
        TELL(tool, stop_profile_section, (id_in(slot, tool->lane)));
        TELL(tool, destroy_profile_section, (id_in(slot, tool->lane)));
    }
    slot_give_back(thread_self(), slot);
}
