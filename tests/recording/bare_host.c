/* A host like Kokkos behind part of Lapse's API, so that one program tests the tools under both.
 * It checks nothing, attaches to nothing, and does nothing at exit. */
#define LAPSE_BUILDING_LIBRARY_
#include <lapse/lapse.h>
#include <lapse/tool.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TOOLS = 2,
    MOST_KERNELS = 1024
};

unsigned lapse_listening = LAPSE_LISTENING | LAPSE_LISTENING_TO_SECTIONS;

static lapse_callbacks tools[MOST_TOOLS];
static int tool_count;
static uint64_t kernel_ids[MOST_KERNELS][MOST_TOOLS];
static unsigned kernel_count;

#define EACH_TOOL(call)                                                                            \
    for (int i = 0; i < tool_count; i++)                                                           \
    tools[i].call

__attribute__((constructor)) static void load(void) {
    const char *given = getenv("BARE_TOOLS");
    char *list = strdup(given ? given : "");
    for (char *path = strtok(list, ";"); path; path = strtok(NULL, ";"), tool_count++) {
        void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
#define FIND_HOOK(name, parameters)                                                                \
    if (!library || !(*(void **)&tools[tool_count].name = dlsym(library, "kokkosp_" #name))) {     \
        fprintf(stderr, "%s\n", dlerror());                                                        \
        _Exit(1);                                                                                  \
    }
        LAPSE_KOKKOS_HOOKS(FIND_HOOK)
        /* The tools must stay loaded even so. */
        dlclose(library);
    }
    free(list);
}

int lapse_init(int *argc, char **argv) {
    EACH_TOOL (init_library(0, 20211015, 0, NULL))
        ;
    for (int time = 0; time < 2; time++)
        EACH_TOOL (parse_args(*argc, argv))
            ;
    return 0;
}

void lapse_finalize(void) {
    EACH_TOOL (finalize_library())
        ;
}

void lapse_set_fence(void (*fence)(uint32_t device)) {
    EACH_TOOL (provide_tool_programming_interface(1, (lapse_tool_interface){.fence = fence}))
        ;
}

/* A handle is the tools' ids side by side. */
lapse_section *lapse_section_create(const char *name) {
    uint32_t ids[MOST_TOOLS] = {0};
    EACH_TOOL (create_profile_section(name, &ids[i]))
        ;
    return (lapse_section *)(ids[0] | (uintptr_t)ids[1] << 32);
}

#define ID_OF(section) (uint32_t)((uintptr_t)(section) >> 32 * i)

void lapse_section_start(lapse_section *section) {
    EACH_TOOL (start_profile_section(ID_OF(section)))
        ;
}

void lapse_section_stop(lapse_section *section) {
    EACH_TOOL (stop_profile_section(ID_OF(section)))
        ;
}

void lapse_section_destroy(lapse_section *section) {
    EACH_TOOL (destroy_profile_section(ID_OF(section)))
        ;
}

void lapse_region_push(const char *name) {
    EACH_TOOL (push_profile_region(name))
        ;
}

void lapse_region_pop(void) {
    EACH_TOOL (pop_profile_region())
        ;
}

void lapse_mark(const char *name) {
    EACH_TOOL (profile_event(name))
        ;
}

void lapse_metadata(const char *key, const char *value) {
    EACH_TOOL (declare_metadata(key, value))
        ;
}

lapse_kernel lapse_kernel_begin(lapse_kernel_kind kind, const char *name, uint32_t device) {
    lapse_kernel number = ++kernel_count;
    uint64_t *ids = kernel_ids[number % MOST_KERNELS];
    for (int i = 0; i < tool_count; i++)
        (kind == LAPSE_PARALLEL_FOR      ? tools[i].begin_parallel_for
         : kind == LAPSE_PARALLEL_REDUCE ? tools[i].begin_parallel_reduce
                                         : tools[i].begin_parallel_scan)(name, device, &ids[i]);
    return number * 4 + kind;
}

void lapse_kernel_end(lapse_kernel kernel) {
    for (int i = 0; i < tool_count; i++)
        (kernel % 4 == LAPSE_PARALLEL_FOR ? tools[i].end_parallel_for
         : kernel % 4 == LAPSE_PARALLEL_REDUCE
             ? tools[i].end_parallel_reduce
             : tools[i].end_parallel_scan)(kernel_ids[kernel / 4 % MOST_KERNELS][i]);
}

lapse_fence lapse_fence_begin(const char *name, uint32_t device) {
    uint64_t *ids = kernel_ids[++kernel_count];
    EACH_TOOL (begin_fence(name, device, &ids[i]))
        ;
    return kernel_count;
}

void lapse_fence_end(lapse_fence fence) {
    EACH_TOOL (end_fence(kernel_ids[fence][i]))
        ;
}

static lapse_space space_named(const char *name) {
    lapse_space space = {{0}};
    memcpy(space.name, name, strnlen(name, sizeof space.name - 1));
    space.name[sizeof space.name - 1] = '!';
    return space;
}

void lapse_allocated(const char *space, const char *label, const void *data, uint64_t bytes) {
    EACH_TOOL (allocate_data(space_named(space), label, data, bytes))
        ;
}

void lapse_deallocated(const char *space, const char *label, const void *data, uint64_t bytes) {
    EACH_TOOL (deallocate_data(space_named(space), label, data, bytes))
        ;
}

void lapse_copy_begin(const char *to_space, const char *to_label, const void *to,
                      const char *from_space, const char *from_label, const void *from,
                      uint64_t bytes) {
    EACH_TOOL (begin_deep_copy(space_named(to_space), to_label, to, space_named(from_space),
                               from_label, from, bytes))
        ;
}

void lapse_copy_end(void) {
    EACH_TOOL (end_deep_copy())
        ;
}
