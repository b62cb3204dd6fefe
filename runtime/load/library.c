#include "load/library.h"

#include "load/install.h"
#include "load/process.h"
#include "support/compiler.h"
#include "support/origin.h"
#include "support/tool_list.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct library *newest;

const struct library *library_find(const char *path) {
    const struct library *library = LOAD_ACQUIRE(newest);
    while (library && strcmp(library->path, path) != 0)
        library = library->older;
    return library;
}

static void find_hooks(struct library *library) {
    library->hooks.size = sizeof library->hooks;
#define FIND_HOOK(name, parameters)                                                                \
    library->hooks.name = (lapse_hook_##name *)dlsym(library->handle, "kokkosp_" #name);           \
    library->has_hooks |= library->hooks.name != NULL;
    LAPSE_KOKKOS_HOOKS(FIND_HOOK)
    library->attach = (lapse_tool_attach_function *)dlsym(library->handle, "lapse_tool_attach");
    library->may_chain = !library->attach && process_library_uses(library->handle, "dlopen");
    /* The program's next dlerror must not see our failed look-ups. */
    dlerror();
}

const struct library *library_open(const char *path) {
    const struct library *known = library_find(path);
    /* The file, or a symbol that it needs, may have come since the last try. */
    if (known && (known->handle || access(path, F_OK) != 0))
        return known;
    size_t size = strlen(path) + 1;
    struct library *library = calloc(1, sizeof *library + size);
    if (!library)
        return NULL;
    memcpy(library->path, path, size);
    /* Not global, as in Kokkos: with several tools, one would bind to another's variables. */
    library->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library->handle)
        find_hooks(library);
    else
        library->error = strdup(dlerror());
    library->older = LOAD(newest);
    while (!__atomic_compare_exchange_n(&newest, &library->older, library, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED)) {
    }
    return library;
}

void *library_first_hook(const char *symbol) {
    void *first = NULL;
    for (const struct library *library = LOAD_ACQUIRE(newest); library; library = library->older) {
        bool is_tool =
            library->handle && !process_library_uses(library->handle, "lapse_kokkos_find_hook");
        void *hook = is_tool ? dlsym(library->handle, symbol) : NULL;
        first = hook ? hook : first;
    }
    dlerror();
    return first;
}

bool library_is_loaded(const char *path) {
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (handle)
        dlclose(handle);
    dlerror();
    return handle != NULL;
}

char *library_resolve(const char *entry) {
    return tool_list_resolve(entry, install_tools_directory(), origin()->directory);
}

bool library_open_list(const char *list) {
    struct tool_list names;
    tool_list_split(list, &names);
    bool may_chain = false;
    for (size_t i = 0; i < names.entries.count && !may_chain; i++) {
        char *path = library_resolve(names.entries.items[i]);
        const struct library *library = path ? library_open(path) : NULL;
        may_chain = library && library->may_chain;
        free(path);
    }
    tool_list_free(&names);
    return !may_chain;
}
