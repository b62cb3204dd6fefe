/* Calls that have no end and leave nothing behind in the host. */
#include "api/entry.h"
#include "api/kokkos_bridge.h"
#include "dispatch/category.h"
#include "dispatch/shield.h"

/* For what describes the program's state, which a pause must not falsify. */
static const struct tool_set *everyone(void) {
    return host_listens() ? tools_present() : &no_tools;
}

static const struct tool_set *everyone_unless_paused(void) {
    return host_listens() ? tools_unless_paused() : &no_tools;
}

#define TELL_ALL(whom, hook, arguments)                                                            \
    do {                                                                                           \
        const struct tool_set *tools_ = (whom);                                                    \
        EACH_TOOL (tool, tools_)                                                                   \
            TELL(tool, hook, arguments);                                                           \
    } while (0)

void lapse_mark_with(const char *name, const lapse_attributes *attributes) {
    const struct tool_set *tools = everyone_unless_paused();
    lapse_attributes whole;
    attributes = whole_attributes(attributes, &whole);
    name = name_or_unnamed(name);
    EACH_TOOL (tool, tools) {
        if (tool->hooks.mark_with && (attributes || !tool->hooks.profile_event))
            TELL(tool, mark_with, (name, attributes ? attributes : &no_attributes));
        else
            TELL(tool, profile_event, (name));
    }
}

void lapse_mark(const char *name) {
    lapse_mark_with(name, NULL);
}

void lapse_counter(const char *name, double value) {
    TELL_ALL(everyone_unless_paused(), counter, (name_or_unnamed(name), value));
}

void lapse_time_add(const char *name, double seconds) {
    TELL_ALL(everyone_unless_paused(), time_add, (name_or_unnamed(name), seconds));
}

void lapse_metadata(const char *key, const char *value) {
    TELL_ALL(everyone(), declare_metadata, (name_or_unnamed(key), value ? value : ""));
}

void lapse_thread_name(const char *name) {
    TELL_ALL(everyone(), thread_name, (name_or_unnamed(name)));
}

void lapse_allocated(const char *space, const char *label, const void *data, uint64_t bytes) {
    TELL_ALL(everyone(), allocate_data, (space_named(space), name_or_unnamed(label), data, bytes));
}

void lapse_deallocated(const char *space, const char *label, const void *data, uint64_t bytes) {
    TELL_ALL(everyone(), deallocate_data,
             (space_named(space), name_or_unnamed(label), data, bytes));
}

void lapse_kokkos_dual_view_sync(const char *label, const void *data, bool to_device) {
    TELL_ALL(everyone(), dual_view_sync, (label, data, to_device));
}

void lapse_kokkos_dual_view_modify(const char *label, const void *data, bool on_device) {
    TELL_ALL(everyone(), dual_view_modify, (label, data, on_device));
}

uint32_t lapse_category(const char *name, uint32_t argb) {
    struct hold hold;
    hold_begin(&hold, &host_lock);
    uint32_t number = category_number(name_or_unnamed(name), argb);
    hold_end(&hold);
    return number;
}

/* It starts the tools, as some gather data that no event brings. */
void lapse_pause(void) {
    host_listens();
    tool_set_pause();
}

void lapse_report(void) {
    TELL_ALL(everyone(), report, ());
}

void lapse_reset(void) {
    TELL_ALL(everyone(), reset, ());
}

int lapse_query(const char *name, lapse_figures *figures) {
    if (!figures || figures->size < sizeof figures->size)
        return 0;
    const struct tool_set *tools = everyone();
    lapse_figures whole = {.size = sizeof whole};
    bool found = false;
    EACH_TOOL (tool, tools)
        if (!found && tool->hooks.query)
            WITH_TOOL(tool, found = tool->hooks.query(name_or_unnamed(name), &whole));
    size_t size = figures->size;
    memset(figures, 0, size);
    if (found)
        memcpy(figures, &whole, size < sizeof whole ? size : sizeof whole);
    figures->size = size;
    return found;
}
