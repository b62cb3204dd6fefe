/* A host as bare as Kokkos: loads one plugin and calls each hook that it has, then misuses a few.
 * Usage: every_hook PLUGIN [ARGUMENTS...] */
#include <dlfcn.h>
#include <lapse/tool.h>
#include <stdio.h>
#include <string.h>

static lapse_callbacks tool;

#define CALL(hook, ...) (tool.hook ? tool.hook(__VA_ARGS__) : (void)0)

static void fence(uint32_t device) {
    uint64_t id = 0;
    dprintf(1, "program: fence %x\n", device);
    CALL(begin_fence, "Kokkos::Tools: Tool Requested Fence", device, &id);
    CALL(end_fence, id);
}

static void send_spans(void) {
    uint64_t id = 0;
    CALL(push_profile_region, "region");
    CALL(begin_parallel_for, "for", 0, &id);
    CALL(end_parallel_for, id);
    CALL(begin_parallel_reduce, "reduce", 0, &id);
    CALL(end_parallel_reduce, id);
    CALL(begin_parallel_scan, "scan", 0, &id);
    CALL(end_parallel_scan, id);
    CALL(begin_fence, "fence", 0, &id);
    CALL(end_fence, id);
    CALL(pop_profile_region);
}

static void send_memory(void) {
    /* The last byte of a space's name is not a NUL. */
    lapse_space host = {"Host"}, full;
    memset(full.name, 'x', sizeof full.name);
    CALL(allocate_data, full, "view", &tool, 8);
    CALL(begin_deep_copy, host, "to", &tool, host, "from", &tool, 8);
    CALL(end_deep_copy);
    CALL(dual_view_modify, "dual", &tool, false);
    CALL(dual_view_sync, "dual", &tool, true);
    CALL(deallocate_data, host, "view", &tool, 8);
}

static void send_sections(void) {
    uint32_t first = 0, second = 0;
    CALL(create_profile_section, "first", &first);
    CALL(start_profile_section, first);
    CALL(stop_profile_section, first);
    CALL(destroy_profile_section, first);
    CALL(create_profile_section, "second", &second);
    const uint32_t bad_ids[] = {first, 0, 12345, UINT32_MAX};
    for (size_t i = 0; i < sizeof bad_ids / sizeof *bad_ids; i++) {
        CALL(start_profile_section, bad_ids[i]);
        CALL(destroy_profile_section, bad_ids[i]);
    }
    CALL(start_profile_section, second);
    CALL(stop_profile_section, second);
    CALL(destroy_profile_section, second);
}

int main(int argc, char **argv) {
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
#define FIND(name, parameters) tool.name = (lapse_hook_##name *)dlsym(library, "kokkosp_" #name);
    LAPSE_KOKKOS_HOOKS(FIND)
    void (*begin_context)(size_t) = (void (*)(size_t))dlsym(library, "kokkosp_begin_context");
    lapse_tool_settings settings = {.requires_global_fencing = true};
    CALL(init_library, 0, 20240906, 0, NULL);
    CALL(request_tool_settings, 1, &settings);
    CALL(provide_tool_programming_interface, 1, (lapse_tool_interface){.fence = fence});
    dprintf(1, "program: fencing %d\n", settings.requires_global_fencing);
    for (int twice = 0; twice < 2; twice++)
        CALL(parse_args, argc - 1, argv + 1);
    CALL(declare_metadata, "key", "value");
    CALL(profile_event, "mark");
    if (begin_context) {
        dprintf(1, "program: tuning\n");
        begin_context(5);
    }
    send_spans();
    send_memory();
    send_sections();
    for (int twice = 0; twice < 2; twice++)
        CALL(finalize_library);
    dprintf(1, "program: finalized\n");
    CALL(profile_event, "late");
    return 0;
}
