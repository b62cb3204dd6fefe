/* Sections and ranges. */
#include "copy.h"
#include "guest.h"
#include "host.h"
#include "pairing.h"
#include "shield.h"

#include <errno.h>
#include <stdlib.h>

static void call_create(const struct tool *tool, int kind, const char *name,
                        const lapse_attributes *attributes, uint32_t *id) {
    const lapse_callbacks *hooks = &tool->hooks;
    if (kind == SLOT_RANGE && hooks->create_range)
        hooks->create_range(name, attributes, id);
    else if (!attributes && hooks->create_profile_section)
        hooks->create_profile_section(name, id);
    else if (hooks->create_section_with)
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

ALWAYS_INLINE uint32_t id_in(const struct slot *slot, unsigned lane) {
    return (uint32_t)LOAD(slot->ids[lane]);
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

static NOINLINE void keep_long_description(struct slot *slot, const char *name, size_t name_size,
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

ALWAYS_INLINE void keep_description(struct slot *slot, const char *name,
                                    const lapse_attributes *attributes) {
    size_t name_size = strlen(name) + 1;
    slot->has_attributes = attributes != NULL;
    if (LIKELY(!attributes && name_size <= sizeof slot->short_text)) {
        copy_terminated(slot->short_text, name, name_size - 1);
        slot->name = slot->short_text;
        return;
    }
    slot->category = attributes ? attributes->category : 0;
    slot->line = attributes ? attributes->line : 0;
    slot->file = NULL;
    keep_long_description(slot, name, name_size, attributes ? attributes->file : NULL);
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

ALWAYS_INLINE lapse_section *create(const char *name, const lapse_attributes *attributes) {
    struct thread *thread = thread_self();
    host_ensure_started();
    struct slot *slot = LIKELY(thread) ? slot_take(thread) : NULL;
    if (UNLIKELY(!slot))
        return NULL;
    name = name_or_unnamed(name);
    keep_description(slot, name, attributes);
    STORE(slot->open, 0);
    const struct audience *audience = lock_is_mine(&host_lock) ? &nobody : audience_present();
    uint64_t handle = slot_open(slot, SLOT_SECTION, audience);
    EACH_TOOL (tool, audience)
        tell_create(tool, slot, SLOT_SECTION, name, attributes);
    return (lapse_section *)handle;
}

lapse_section *lapse_section_create(const char *name) {
    return create(name, NULL);
}

lapse_section *lapse_section_create_with(const char *name, const lapse_attributes *attributes) {
    lapse_attributes whole;
    return create(name, whole_attributes(attributes, &whole));
}

void lapse_section_destroy(lapse_section *section) {
    uint64_t handle = (uint64_t)section;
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

static NOINLINE void tell_start(const struct audience *audience, const struct slot *slot) {
    EACH_TOOL (tool, audience)
        TELL(tool, start_profile_section, (id_in(slot, tool->lane)));
}

static NOINLINE void tell_stop(const struct audience *audience, const struct slot *slot) {
    EACH_TOOL_BACKWARDS (tool, audience)
        TELL(tool, stop_profile_section, (id_in(slot, tool->lane)));
}

static struct slot *find_or_warn(uint64_t handle) {
    struct slot *slot = slot_find(handle);
    if (!slot)
        slot_warn_stale(handle);
    return slot;
}

static NOINLINE void start_slowly(uint64_t handle) {
    struct thread *thread = host_enter();
    struct slot *slot = thread ? find_or_warn(handle) : NULL;
    if (slot && pairing_start(thread, slot, handle, LOAD(hearing.pauses) > 0))
        tell_start(catch_up(slot, handle), slot);
}

static NOINLINE void stop_slowly(uint64_t handle) {
    struct thread *thread = host_enter();
    struct slot *slot = thread ? find_or_warn(handle) : NULL;
    if (slot && pairing_stop(thread, slot, handle))
        tell_stop(catch_up(slot, handle), slot);
}

/* A slot that was never used has no audience, so the NULL handle fails this test too. */
ALWAYS_INLINE bool is_direct(const struct slot *slot, uint64_t handle,
                             const struct audience *audience) {
    return LIKELY(slot) && LIKELY(LOAD_ACQUIRE(slot->handle) == handle) &&
           LIKELY(LOAD_ACQUIRE(slot->audience) == audience);
}

void lapse_section_start(lapse_section *section) {
    uint64_t handle = (uint64_t)section;
    const struct audience *audience = LOAD_ACQUIRE(hearing.direct);
    struct thread *thread = thread_cached();
    const struct slot *slot = slot_at(handle);
    if (UNLIKELY(!thread || !is_direct(slot, handle, audience) ||
                 !pairing_start_quickly(thread, handle)))
        start_slowly(handle);
    else if (LIKELY(audience->only_start))
        audience->only_start(id_in(slot, audience->only_lane));
    else
        tell_start(audience, slot);
}

void lapse_section_stop(lapse_section *section) {
    uint64_t handle = (uint64_t)section;
    const struct audience *audience = LOAD_ACQUIRE(hearing.direct);
    struct thread *thread = thread_cached();
    const struct slot *slot = slot_at(handle);
    if (UNLIKELY(!thread || !is_direct(slot, handle, audience) ||
                 !pairing_stop_quickly(thread, handle)))
        stop_slowly(handle);
    else if (LIKELY(audience->only_stop))
        audience->only_stop(id_in(slot, audience->only_lane));
    else
        tell_stop(audience, slot);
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

/* Complemented, so that the 0 of an id that was never set stands for no section. */
uint32_t lapse_guest_section_id(lapse_section *section) {
    return section ? ~slot_short_id((uint64_t)section) : 0;
}

lapse_section *lapse_guest_section(uint32_t id) {
    const struct slot *slot = slot_at(~id);
    uint64_t handle = slot ? LOAD_ACQUIRE(slot->handle) : 0;
    bool live = handle && !(handle & SLOT_FREE) && slot_short_id(handle) == ~id &&
                LOAD(slot->kind) == SLOT_SECTION;
    return (lapse_section *)(live ? handle : 1);
}
