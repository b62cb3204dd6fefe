/* Kernels and fences: the spans that pair by an id. */
#include "dispatch/fence.h"
#include "dispatch/shield.h"
#include "dispatch/slot.h"
#include "load/host.h"

static lapse_hook_begin_fence *begin_hook(const struct tool *tool, enum span_kind kind) {
    return kind == SPAN_FOR      ? tool->hooks.begin_parallel_for
           : kind == SPAN_REDUCE ? tool->hooks.begin_parallel_reduce
           : kind == SPAN_SCAN   ? tool->hooks.begin_parallel_scan
                                 : tool->hooks.begin_fence;
}

ALWAYS_INLINE void call_begin(const struct tool *tool, enum span_kind kind, const char *name,
                              uint32_t device, uint64_t *id) {
    if (!span_may_begin(tool, kind) || !begin_hook(tool, kind))
        return;
    begin_hook(tool, kind)(tool->shielded && !*name ? UNNAMED : name, device, id);
    if (tool->shielded)
        shield_set_span_id(tool, *id);
}

static uint64_t begin(enum span_kind kind, const char *name, uint32_t device) {
    struct thread *thread = host_enter();
    const struct audience *audience = audience_unless_paused();
    if (!thread || !audience->count || (kind == SPAN_FENCE && thread->fencing))
        return 0;
    struct slot *slot = slot_take(thread);
    if (!slot)
        return 0;
    slot->device = device;
    if (kind != SPAN_FENCE)
        FENCE_IF_WANTED(audience, begin_hook(tool, kind), device);
    EACH_TOOL (tool, audience) {
        uint64_t id = 0;
        WITH_TOOL(tool, call_begin(tool, kind, name_or_unnamed(name), device, &id));
        STORE(slot->ids[tool->lane], id);
    }
    return slot_open(slot, (int)kind, audience);
}

static void end(uint64_t handle, enum span_kind first_kind, enum span_kind last_kind) {
    struct slot *slot = handle ? slot_close(handle, (int)first_kind, (int)last_kind) : NULL;
    if (!slot)
        return;
    enum span_kind kind = (enum span_kind)slot->kind;
    bool inside = lock_is_mine(&host_lock);
    if (kind != SPAN_FENCE && !inside)
        FENCE_IF_WANTED(slot->audience, span_end_hook(tool, kind), slot->device);
    EACH_TOOL_BACKWARDS (tool, audience_present())
        if (audience_has(slot->audience, tool) && !(inside && tool->shielded))
            tell_span_end(tool, kind, LOAD(slot->ids[tool->lane]));
    slot_give_back(thread_self(), slot);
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
