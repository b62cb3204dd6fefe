#include "dispatch/shield.h"

const struct tool *shield_last_tool;
struct lock finalize_lock;

struct open_start *shield_find_span(struct tool *tool, uint32_t key, uint64_t scope) {
    struct open_starts *spans = &tool->open_spans;
    if (tool->jumps_mended != host_lock.jumps)
        open_starts_repair(spans);
    tool->jumps_mended = host_lock.jumps;
    if (!key || !scope)
        return key ? open_starts_newest(spans, key) : NULL;
    struct open_start *span = open_starts_oldest(spans, key);
    while (span && span->value != scope)
        span = open_starts_newer(spans, span);
    return span;
}

void shield_close_span(struct tool *tool, struct open_start *span) {
    if (!span)
        return;
    struct open_start closed = *span;
    open_starts_remove(&tool->open_spans, span);
    call_end_hook(tool, closed.flags, closed.value);
}

void shield_close_tool(struct tool *tool) {
    struct open_starts *spans = &tool->open_spans;
    open_starts_repair(spans);
    while (spans->count)
        shield_close_span(tool, &spans->items[spans->count - 1]);
}

static void close_thread_in(struct tool *tool, uint32_t thread_number) {
    while (tool->open_spans.count) {
        struct open_start *region =
            shield_find_span(tool, shield_key_of(thread_number, SPAN_REGION), 0);
        struct open_start *copy =
            shield_find_span(tool, shield_key_of(thread_number, SPAN_COPY), 0);
        if (!region && !copy)
            return;
        shield_close_span(tool, !copy || (region && region > copy) ? region : copy);
    }
}

void shield_close_thread(uint32_t thread_number) {
    const struct tool_set *tools = tools_present();
    EACH_TOOL (tool, tools)
        if (tool->shielded)
            WITH_TOOL(tool, close_thread_in(tool, thread_number));
}

void shield_forked(void) {
    lock_forget_owner(&host_lock);
    lock_forget_owner(&finalize_lock);
    shield_last_tool = NULL;
}
