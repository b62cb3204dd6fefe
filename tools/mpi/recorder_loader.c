#include "mpi/recorder_loader.h"

#include "support/message.h"
#include "support/tool_list.h"

#include <dlfcn.h>
#include <libgen.h>
#include <string.h>

/* As a host does. It is never finalized, so the results are made at exit. */
static void *start_tool(const char *entry, const char *directory) {
    char *path = tool_list_resolve(entry, directory, ".");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    void (*init)(int, uint64_t, uint32_t, void *) =
        library ? (__typeof__(init))dlsym(library, "kokkosp_init_library") : NULL;
    if (init)
        init(1, 0, 0, NULL);
    free(path);
    return library;
}

const struct recorder *load_recorder(void) {
    Dl_info own;
    char *path = dladdr((void *)load_recorder, &own) ? strdup(own.dli_fname) : NULL;
    const char *directory = path ? dirname(path) : ".";
    void *timer = start_tool("timer", directory);
    const struct recorder *const *recorder = timer ? dlsym(timer, RECORDER_SYMBOL) : NULL;
    if (!recorder)
        message("no MPI call is recorded, as %s/timer_tool.so of this version cannot be loaded. "
                "Keep it beside mpi_tool.so",
                directory);
    struct tool_list list;
    tool_list_split(secure_getenv("KOKKOS_TOOLS_LIBS"), &list);
    VECTOR_EACH (entry, list.entries)
        if (recorder &&
            (strcmp(*entry, "trace") == 0 || strcmp(basename(*entry), "trace_tool.so") == 0))
            start_tool(*entry, directory);
    tool_list_free(&list);
    free(path);
    dlerror();
    return recorder ? *recorder : NULL;
}
