/* Sections and ranges. The host notes each open start only to know which stops belong to starts
 * that a pause dropped. */
#include "api/entry.h"
#include "dispatch/shield.h"
#include "dispatch/slot.h"
#include "support/numbers.h"
#include "support/pairing.h"

/* As a start's `time`, so that a stop from another thread takes those that were passed on first. */
enum start_fate {
    PASSED_ON,
    DROPPED
};

static uint32_t id_in(const struct slot *slot, const struct tool *tool) {
    return (uint32_t)LOAD(slot->details->ids[tool->index]);
}

static COLD bool grow_text(struct slot_details *details, size_t size) {
    size_t capacity =
        round_up(size > 2 * details->capacity ? size : 2 * details->capacity, CACHE_LINE);
    char *text = arena_allocate(capacity);
    if (text) {
        details->name = text;
        details->capacity = capacity;
    }
    return text;
}

ALWAYS_INLINE void keep_description(struct slot_details *details, const char *name,
                                    const lapse_attributes *attributes) {
    size_t name_size = strlen(name) + 1;
    size_t file_size = attributes && attributes->file ? strlen(attributes->file) + 1 : 0;
    details->attributes.size = 0;
    if (UNLIKELY(name_size + file_size > details->capacity) &&
        !grow_text(details, name_size + file_size)) {
        details->name = UNNAMED;
        details->capacity = 0;
        return;
    }
    memcpy(details->name, name, name_size);
    if (attributes)
        details->attributes = (lapse_attributes){
            sizeof *attributes, attributes->category, attributes->line,
            file_size ? memcpy(details->name + name_size, attributes->file, file_size) : NULL};
}

/* Callbacks that replace others take over their ids, unless they choose ids in another way. */
static bool knows_section(const struct tool *tool, const struct tool_set *told) {
    const struct tool *earlier = told->by_index[tool->index];
    const lapse_callbacks *hooks = &tool->hooks;
    return earlier == tool ||
           (earlier && ((!hooks->create_profile_section && !hooks->create_section_with) ||
                        (hooks->create_profile_section == earlier->hooks.create_profile_section &&
                         hooks->create_section_with == earlier->hooks.create_section_with)));
}

static void call_creates(const struct tool_set *tools, struct slot *slot, const char *name,
                         const lapse_attributes *attributes) {
    EACH_TOOL (tool, tools) {
        const lapse_callbacks *hooks = &tool->hooks;
        if (knows_section(tool, slot->tools))
            continue;
        /* Some tools write no id, and use this one as their key. */
        uint32_t id = (uint32_t)LOAD(slot->head.handle);
        if (slot->kind == SLOT_RANGE && hooks->create_range)
            hooks->create_range(name, attributes, &id);
        else if (hooks->create_section_with && (attributes || !hooks->create_profile_section))
            hooks->create_section_with(name, attributes ? attributes : &no_attributes, &id);
        else if (hooks->create_profile_section)
            hooks->create_profile_section(name, &id);
        STORE(slot->details->ids[tool->index], id);
    }
    STORE(slot->direct_id, (uint32_t)LOAD(slot->details->ids[tools->direct_index]));
    STORE_RELEASE(slot->tools, tools);
}

/* Sends a create to each tool that has had none. Returns the tools that now know the section. */
static const struct tool_set *announce(struct slot *slot, uint64_t handle, const char *name,
                                       const lapse_attributes *attributes, bool is_new) {
    const struct tool_set *tools = tools_present();
    if (is_new && !tools->has_shield && !lock_is_mine(&host_lock)) {
        call_creates(tools, slot, name, attributes);
        return tools;
    }
    struct hold hold;
    hold_begin(&hold, &host_lock);
    tools = hold.outermost && slot_find(handle) ? tools_present() : &no_tools;
    if (tools->count)
        call_creates(tools, slot, name, attributes);
    hold_end(&hold);
    return tools;
}

/* For tools that arrived after the section was created. */
ALWAYS_INLINE const struct tool_set *catch_up(struct slot *slot, uint64_t handle) {
    const struct tool_set *tools = tools_present();
    if (LIKELY(LOAD_ACQUIRE(slot->tools) == tools) || !tools->count)
        return tools;
    const struct slot_details *details = slot->details;
    return announce(slot, handle, details->name,
                    details->attributes.size ? &details->attributes : NULL, false);
}

static NOINLINE lapse_section *create_slowly(const char *name, const lapse_attributes *attributes) {
    life_ensure_started();
    struct slot *slot = slot_open(thread_enter(), SLOT_SECTION);
    if (!slot)
        return NULL;
    uint64_t handle = LOAD(slot->head.handle);
    keep_description(slot->details, name_or_unnamed(name), attributes);
    announce(slot, handle, name_or_unnamed(name), attributes, true);
    return (lapse_section *)handle;
}

lapse_section *lapse_section_create(const char *name) {
    const struct tool_set *tools = LOAD_ACQUIRE(dispatch.direct);
    struct slot *slot = slot_open(LIKELY(tools && name) ? thread_try_enter() : NULL, SLOT_SECTION);
    if (UNLIKELY(!slot))
        return create_slowly(name, NULL);
    uint64_t handle = LOAD(slot->head.handle);
    keep_description(slot->details, name, NULL);
    uint32_t id = (uint32_t)handle;
    tools->direct.create(name, &id);
    STORE(slot->direct_id, id);
    STORE(slot->details->ids[tools->direct_index], id);
    STORE_RELEASE(slot->tools, tools);
    return (lapse_section *)handle;
}

lapse_section *lapse_section_create_with(const char *name, const lapse_attributes *attributes) {
    lapse_attributes whole;
    return attributes ? create_slowly(name, whole_attributes(attributes, &whole))
                      : lapse_section_create(name);
}

void lapse_section_destroy(lapse_section *section) {
    uint64_t handle = (uint64_t)section;
    struct slot *slot = slot_close(handle, SLOT_SECTION, SLOT_SECTION);
    if (UNLIKELY(!slot))
        return;
    const struct tool_set *told = LOAD_ACQUIRE(slot->tools);
    const struct tool_set *present = tools_present();
    if (LIKELY(told == LOAD_ACQUIRE(dispatch.direct)))
        told->direct.destroy(LOAD(slot->direct_id));
    else
        EACH_TOOL_BACKWARDS (tool, present)
            if (knows_section(tool, told))
                TELL(tool, destroy_profile_section, (id_in(slot, tool)));
    struct thread *thread = thread_enter();
    for (struct open_start *start;
         thread && thread->head.starts.count &&
         (start = open_starts_newest(&thread->head.starts, (uint32_t)handle));)
        open_starts_remove(&thread->head.starts, start);
    slot_give_back(thread, slot);
}

ALWAYS_INLINE void note_start(struct open_starts *starts, uint64_t handle, enum start_fate fate) {
    starts->items[starts->count].id = (uint32_t)handle;
    starts->items[starts->count].time = fate;
    open_starts_add(starts);
}

static void take_start(struct open_starts *starts, struct open_start *start, void *fate) {
    *(enum start_fate *)fate = (enum start_fate)start->time;
    open_starts_remove(starts, start);
}

/* A stop with no start is passed on. With no thread, which means in a signal handler, starts are
 * not noted and the handler's own are taken to have met the present pause. */
ALWAYS_INLINE enum start_fate pair_stop(uint32_t id) {
    struct thread *thread = thread_enter();
    if (UNLIKELY(!thread))
        return LOAD(dispatch.pauses) ? DROPPED : PASSED_ON;
    enum start_fate fate = PASSED_ON;
    struct open_starts *starts = &thread->head.starts;
    struct open_start *own = open_starts_last(starts, id);
    if (LIKELY(own)) {
        fate = (enum start_fate)own->time;
        open_starts_drop_last(starts);
    } else if ((own = open_starts_newest(starts, id))) {
        take_start(starts, own, &fate);
    }
    thread_leave(&thread->head);
    if (UNLIKELY(!own)) {
        threads_lock();
        pairing_close_oldest(id, take_start, &fate);
        threads_unlock();
    }
    return fate;
}

ALWAYS_INLINE struct slot *find_if_listening(uint64_t handle) {
    if (!host_listens())
        return NULL;
    struct slot *slot = slot_find(handle);
    if (UNLIKELY(!slot))
        slot_warn_stale(handle);
    return slot;
}

static NOINLINE void start_slowly(uint64_t handle) {
    struct slot *slot = find_if_listening(handle);
    if (!slot)
        return;
    enum start_fate fate = LOAD(dispatch.pauses) ? DROPPED : PASSED_ON;
    struct thread *thread = thread_enter();
    if (LIKELY(thread)) {
        if (open_starts_next(&thread->head.starts))
            note_start(&thread->head.starts, handle, fate);
        thread_leave(&thread->head);
    }
    const struct tool_set *tools = fate == PASSED_ON ? catch_up(slot, handle) : &no_tools;
    EACH_TOOL (tool, tools)
        TELL(tool, start_profile_section, (id_in(slot, tool)));
}

static NOINLINE void stop_slowly(uint64_t handle) {
    struct slot *slot = find_if_listening(handle);
    if (!slot || pair_stop((uint32_t)handle) == DROPPED)
        return;
    const struct tool_set *tools = catch_up(slot, handle);
    EACH_TOOL_BACKWARDS (tool, tools)
        TELL(tool, stop_profile_section, (id_in(slot, tool)));
}

/* Notes a start, or pairs a stop with the latest start, if `direct` knows the section and that
 * takes no call. Else it does nothing, and returns NULL. */
ALWAYS_INLINE const struct slot *pair_directly(const struct tool_set *direct, uint64_t handle,
                                               bool is_start) {
    const struct slot *slot = LIKELY(direct) ? slot_find(handle) : NULL;
    struct thread *thread =
        LIKELY(slot && LOAD_ACQUIRE(slot->tools) == direct) ? thread_try_enter() : NULL;
    if (UNLIKELY(!thread))
        return NULL;
    struct open_starts *starts = &thread->head.starts;
    const struct open_start *last = is_start ? NULL : open_starts_last(starts, (uint32_t)handle);
    if (UNLIKELY(is_start ? starts->count == starts->capacity : !last || last->time != PASSED_ON)) {
        thread_leave(&thread->head);
        return NULL;
    }
    if (is_start)
        note_start(starts, handle, PASSED_ON);
    else
        open_starts_drop_last(starts);
    thread_leave(&thread->head);
    return slot;
}

static NOINLINE void start_shielded(uint64_t handle) {
    const struct tool_set *tools = lone_shielded_tool();
    const struct slot *slot = pair_directly(tools, handle, true);
    if (LIKELY(slot))
        BEHIND_SHIELD(tools->tools[0], tools->direct.start(LOAD(slot->direct_id)));
    else
        start_slowly(handle);
}

static NOINLINE void stop_shielded(uint64_t handle) {
    const struct tool_set *tools = lone_shielded_tool();
    const struct slot *slot = pair_directly(tools, handle, false);
    if (LIKELY(slot))
        BEHIND_SHIELD(tools->tools[0], tools->direct.stop(LOAD(slot->direct_id)));
    else
        stop_slowly(handle);
}

EVENT_PATH void lapse_section_start(lapse_section *section) {
    const struct tool_set *tools = LOAD_ACQUIRE(dispatch.direct);
    const struct slot *slot = pair_directly(tools, (uint64_t)section, true);
    if (LIKELY(slot))
        tools->direct.start(LOAD(slot->direct_id));
    else if (LOAD(lapse_listening))
        start_shielded((uint64_t)section);
}

EVENT_PATH void lapse_section_stop(lapse_section *section) {
    const struct tool_set *tools = LOAD_ACQUIRE(dispatch.direct);
    const struct slot *slot = pair_directly(tools, (uint64_t)section, false);
    if (LIKELY(slot))
        tools->direct.stop(LOAD(slot->direct_id));
    else if (LOAD(lapse_listening))
        stop_shielded((uint64_t)section);
}

lapse_range lapse_range_begin_with(const char *name, const lapse_attributes *attributes) {
    bool is_wanted = host_listens() && tools_unless_paused()->count;
    struct slot *slot = slot_open(is_wanted ? thread_enter() : NULL, SLOT_RANGE);
    if (!slot)
        return 0;
    uint64_t handle = LOAD(slot->head.handle);
    lapse_attributes whole;
    const struct tool_set *tools =
        announce(slot, handle, name_or_unnamed(name), whole_attributes(attributes, &whole), true);
    EACH_TOOL (tool, tools)
        TELL(tool, start_profile_section, (id_in(slot, tool)));
    return handle;
}

lapse_range lapse_range_begin(const char *name) {
    return lapse_range_begin_with(name, NULL);
}

void lapse_range_end(lapse_range range) {
    struct slot *slot = range ? slot_close(range, SLOT_RANGE, SLOT_RANGE) : NULL;
    if (!slot)
        return;
    const struct tool_set *present = tools_present();
    EACH_TOOL_BACKWARDS (tool, present) {
        if (!tool_set_has(slot->tools, tool))
            continue;
        TELL(tool, stop_profile_section, (id_in(slot, tool)));
        TELL(tool, destroy_profile_section, (id_in(slot, tool)));
    }
    slot_give_back(thread_enter(), slot);
}
