/* Behaves as Kokkos's sampler does: loads the next tool in the variable, passes every second kernel
 * on to it, and takes the interface by pointer. */
#include <dlfcn.h>
#include <lapse/tool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *child;
static unsigned kernels;

#define CHILD(hook) ((lapse_hook_##hook *)dlsym(child, "kokkosp_" #hook))

LAPSE_HOOK(init_library)(int position, uint64_t version, uint32_t device_count, void *devices) {
    const char *variable = getenv("KOKKOS_TOOLS_LIBS");
    char *list = strdup(variable ? variable : "");
    const char *entry = strtok(list, ";");
    for (int i = 0; i <= position; i++)
        entry = strtok(NULL, ";");
    child = dlopen(entry, RTLD_NOW | RTLD_GLOBAL);
    free(list);
    CHILD(init_library)(position + 1, version, device_count, devices);
}

LAPSE_HOOK(finalize_library)(void) {
    CHILD(finalize_library)();
}

LAPSE_HOOK(begin_parallel_for)(const char *name, uint32_t device, uint64_t *id) {
    if (kernels++ % 2 == 0)
        CHILD(begin_parallel_for)(name, device, id);
}

LAPSE_HOOK(end_parallel_for)(uint64_t id) {
    if (id)
        CHILD(end_parallel_for)(id);
}

void kokkosp_provide_tool_programming_interface(uint32_t count, lapse_tool_interface *interface) {
    interface->fence(0);
    dprintf(1, "chain: interface %u\n", count);
}
