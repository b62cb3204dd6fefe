/* Kernels and fences: the spans that pair by an id. */
#include "api/entry.h"
#include "dispatch/fence.h"
#include "dispatch/shield.h"
#include "dispatch/slot.h"

static lapse_hook_begin_fence *begin_hook(const struct tool *tool, enum span_kind kind) {
    return kind == SPAN_FOR      ? tool->hooks.begin_parallel_for
           : kind == SPAN_REDUCE ? tool->hooks.begin_parallel_reduce
           : kind == SPAN_SCAN   ? tool->hooks.begin_parallel_scan
                                 : tool->hooks.begin_fence;
}

ALWAYS_INLINE void call_begin(struct tool *tool, enum span_kind kind, uint32_t key,
                              const char *name, uint32_t device, uint64_t *id) {
    if (!span_may_begin(tool, kind, key, 0) || !begin_hook(tool, kind))
        return;
    begin_hook(tool, kind)(tool->shielded && !*name ? UNNAMED : name, device, id);
    /* The hook may have retired its own tool, or let others in while it fenced. */
    struct open_start *span = tool->shielded ? shield_find_span(tool, key, 0) : NULL;
    if (span)
        span->value = *id;
}

static uint64_t begin(enum span_kind kind, const char *name, uint32_t device) {
    const struct tool_set *tools = host_listens() ? tools_unless_paused() : &no_tools;
    struct thread *thread = tools->count ? thread_enter() : NULL;
    struct slot *slot = slot_open(thread, (int)kind);
    if (!slot)
        return 0;
    uint64_t handle = LOAD(slot->head.handle);
    const struct fencing *fencing = kind == SPAN_FENCE ? thread->fencing : NULL;
    name = fencing && fencing->name ? fencing->name : name_or_unnamed(name);
    slot->device = device;
    slot->left_out = 0;
    if (kind != SPAN_FENCE)
        FENCE_IF_WANTED(tools, begin_hook(tool, kind), device);
    EACH_TOOL (tool, tools) {
        uint64_t id = 0;
        if (UNLIKELY(fencing) && (tool->attached || !(fencing->for_tools >> tool->index & 1)))
            slot->left_out |= (uint16_t)(1U << tool->index);
        else
            WITH_TOOL(tool, call_begin(tool, kind, (uint32_t)handle, name, device, &id));
        STORE(slot->details->ids[tool->index], id);
    }
    STORE_RELEASE(slot->tools, tools);
    return handle;
}

static void end(uint64_t handle, enum span_kind first_kind, enum span_kind last_kind) {
    struct slot *slot = handle ? slot_close(handle, (int)first_kind, (int)last_kind) : NULL;
    if (!slot)
        return;
    enum span_kind kind = (enum span_kind)slot->kind;
    if (kind != SPAN_FENCE && !lock_is_mine(&host_lock))
        FENCE_IF_WANTED(slot->tools, span_end_hook(tool, kind), slot->device);
    const struct tool_set *present = tools_present();
    EACH_TOOL_BACKWARDS (tool, present)
        if (tool_set_has(slot->tools, tool) && !(slot->left_out >> tool->index & 1))
            WITH_TOOL(tool, span_end(tool, kind, (uint32_t)handle,
                                     LOAD(slot->details->ids[tool->index])));
    slot_give_back(thread_enter(), slot);
}

lapse_kernel lapse_kernel_begin(lapse_kernel_kind kind, const char *name, uint32_t device) {
    return begin((unsigned)kind <= LAPSE_PARALLEL_SCAN ? (enum span_kind)kind : SPAN_FOR, name,
                 device);
}

void lapse_kernel_end(lapse_kernel kernel) {
    end(kernel, SPAN_FOR, SPAN_SCAN);
}

lapse_fence lapse_fence_begin(const char *name, uint32_t device) {
    return begin(SPAN_FENCE, name, device);
}

void lapse_fence_end(lapse_fence fence) {
    end(fence, SPAN_FENCE, SPAN_FENCE);
}
