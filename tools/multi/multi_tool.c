/* Kokkos loads one tool. This one hands every event to liblapse, which loads all the others. */
#include "api/kokkos_bridge.h"

#include <lapse/tool.h>

/* liblapse reads the same list, and finds this library in it. */
void lapse_tool_attach(const lapse_host *host, lapse_callbacks *callbacks) {
    (void)host;
    callbacks->size = 0;
}

LAPSE_HOOK(init_library)(int position, uint64_t version, uint32_t device_count, void *devices) {
    (void)position, (void)device_count, (void)devices;
    lapse_kokkos_enter(version);
}

LAPSE_HOOK(finalize_library)(void) {
    lapse_kokkos_leave();
}

/* liblapse fences for the tools that want it. */
LAPSE_HOOK(request_tool_settings)(uint32_t count, lapse_tool_settings *settings) {
    if (count && settings)
        settings->requires_global_fencing = false;
}

LAPSE_HOOK(provide_tool_programming_interface)(uint32_t count, lapse_tool_interface interface) {
    if (count)
        lapse_kokkos_set_fence(interface.fence);
}

LAPSE_HOOK(parse_args)(int argc, char **argv) {
    lapse_kokkos_parse_args(argc, argv);
}

LAPSE_HOOK(print_help)(char *program) {
    lapse_kokkos_print_help(program);
}

#define KERNEL_HOOKS(hook, kind)                                                                   \
    LAPSE_HOOK(begin_##hook)(const char *name, uint32_t device, uint64_t *id) {                    \
        *id = lapse_kernel_begin(kind, name, device);                                              \
    }                                                                                              \
    LAPSE_HOOK(end_##hook)(uint64_t id) {                                                          \
        lapse_kernel_end(id);                                                                      \
    }

KERNEL_HOOKS(parallel_for, LAPSE_PARALLEL_FOR)
KERNEL_HOOKS(parallel_reduce, LAPSE_PARALLEL_REDUCE)
KERNEL_HOOKS(parallel_scan, LAPSE_PARALLEL_SCAN)

LAPSE_HOOK(begin_fence)(const char *name, uint32_t device, uint64_t *id) {
    *id = lapse_fence_begin(name, device);
}

LAPSE_HOOK(end_fence)(uint64_t id) {
    lapse_fence_end(id);
}

LAPSE_HOOK(push_profile_region)(const char *name) {
    lapse_region_push(name);
}

LAPSE_HOOK(pop_profile_region)(void) {
    lapse_region_pop();
}

LAPSE_HOOK(create_profile_section)(const char *name, uint32_t *id) {
    *id = (uint32_t)(uintptr_t)lapse_section_create(name);
}

LAPSE_HOOK(start_profile_section)(uint32_t id) {
    lapse_section_start(lapse_kokkos_section(id));
}

LAPSE_HOOK(stop_profile_section)(uint32_t id) {
    lapse_section_stop(lapse_kokkos_section(id));
}

LAPSE_HOOK(destroy_profile_section)(uint32_t id) {
    lapse_section_destroy(lapse_kokkos_section(id));
}

LAPSE_HOOK(profile_event)(const char *name) {
    lapse_mark(name);
}

LAPSE_HOOK(declare_metadata)(const char *key, const char *value) {
    lapse_metadata(key, value);
}

static const char *space_name(lapse_space *space) {
    space->name[sizeof space->name - 1] = '\0';
    return space->name;
}

LAPSE_HOOK(allocate_data)(lapse_space space, const char *label, const void *data, uint64_t bytes) {
    lapse_allocated(space_name(&space), label, data, bytes);
}

LAPSE_HOOK(deallocate_data)
(lapse_space space, const char *label, const void *data, uint64_t bytes) {
    lapse_deallocated(space_name(&space), label, data, bytes);
}

LAPSE_HOOK(begin_deep_copy)
(lapse_space to_space, const char *to_label, const void *to, lapse_space from_space,
 const char *from_label, const void *from, uint64_t bytes) {
    lapse_copy_begin(space_name(&to_space), to_label, to, space_name(&from_space), from_label, from,
                     bytes);
}

LAPSE_HOOK(end_deep_copy)(void) {
    lapse_copy_end();
}

LAPSE_HOOK(dual_view_sync)(const char *label, const void *data, bool to_device) {
    lapse_kokkos_dual_view_sync(label, data, to_device);
}

LAPSE_HOOK(dual_view_modify)(const char *label, const void *data, bool on_device) {
    lapse_kokkos_dual_view_modify(label, data, on_device);
}

/* Kokkos tunes only if it finds these, and keeps one tool's data in their arguments. So its dlsym
 * gets the hook of the first tool that has it, or NULL. */
#define TUNING_HOOK(name)                                                                          \
    __attribute__((used)) static void (*find_##name(void))(void) {                                 \
        return (void (*)(void))lapse_kokkos_find_hook("kokkosp_" #name);                           \
    }                                                                                              \
    LAPSE_TOOL_EXPORT void kokkosp_##name(void) __attribute__((ifunc("find_" #name)));

TUNING_HOOK(declare_output_type)
TUNING_HOOK(declare_input_type)
TUNING_HOOK(request_values)
TUNING_HOOK(begin_context)
TUNING_HOOK(end_context)
TUNING_HOOK(declare_optimization_goal)
