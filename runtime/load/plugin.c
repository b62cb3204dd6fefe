#include "load/plugin.h"

#include "load/handshake.h"
#include "load/install.h"
#include "load/library.h"
#include "load/process.h"
#include "support/files.h"
#include "support/message.h"
#include "support/origin.h"
#include "support/tool_list.h"

#include <string.h>
#include <unistd.h>

static struct plugin {
    void *handle;
    struct tool tool;
} plugins[MAX_TOOLS];

/* One entry of the list. */
struct candidate {
    char *path;
    bool was_loaded; /* before the tool in hand began */
    bool chained;    /* an earlier tool has loaded it, and passes events on to it */
};

struct loading {
    VECTOR(struct candidate) candidates;
    const struct choice *choice;
    struct tool **tools;
    unsigned listed;
    bool left_to_kokkos;
};

static bool is_loaded(const char *path) {
    return path && library_is_loaded(path);
}

static void report_not_loaded(const char *entry, const char *reason) {
    char *local = strchr(entry, '/') ? NULL : path_from(origin()->directory, entry);
    if (strpbrk(entry, ",: "))
        message("cannot load the tool %s: %s. Give its path or short name, and separate tools "
                "with ';'",
                entry, reason);
    else if (local && strstr(entry, ".so") && access(local, F_OK) == 0)
        message("cannot load the tool %s: %s. For the file in this folder, write ./%s", entry,
                reason, entry);
    else
        message("cannot load the tool %s: %s. Give its path, or the short name of a tool in %s",
                entry, reason, install_tools_directory());
    free(local);
}

/* Kokkos will initialise and finalize the first tool listed, and any that it chains to. A tool that
 * knows Lapse counts its hosts. Others crash when two hosts do that, or send events after the
 * finalize, and there is no telling when Kokkos does what. */
static bool must_leave_to_kokkos(struct loading *loading, size_t position, const char *entry) {
    if (position == 0)
        loading->left_to_kokkos = loading->choice->has_kokkos;
    if (loading->left_to_kokkos)
        message("%s is left to Kokkos and gets no lapse_* calls, as it may not survive two hosts. "
                "List %s/multi_tool.so first to give it the events of both",
                entry, install_tools_directory());
    return loading->left_to_kokkos;
}

/* A chaining tool, such as Kokkos's sampler, loads the entries after its own as it begins. */
static void begin_watching_for_chain(struct loading *loading, struct tool *tool, size_t position,
                                     bool may_chain) {
    struct candidate *candidates = loading->candidates.items;
    size_t end = may_chain ? loading->candidates.count : 0;
    for (size_t later = position + 1; later < end; later++)
        candidates[later].was_loaded = is_loaded(candidates[later].path);
    handshake_begin(tool, (int)position, loading->choice->kokkos_version);
    for (size_t later = position + 1; later < end; later++)
        candidates[later].chained |=
            !candidates[later].was_loaded && is_loaded(candidates[later].path);
}

/* The index that has this library, else the first free one, else MAX_TOOLS. */
static unsigned index_for(const void *handle) {
    unsigned index = CALLBACKS_INDEX + 1;
    while (index < MAX_TOOLS && plugins[index].handle && plugins[index].handle != handle)
        index++;
    return index;
}

static struct tool *first_with_hooks_of(const struct tool *tool) {
    for (unsigned index = CALLBACKS_INDEX + 1; index < tool->index && !tool->shielded; index++)
        if (tool->hooks.push_profile_region && !plugins[index].tool.shielded &&
            tool->hooks.push_profile_region == plugins[index].tool.hooks.push_profile_region)
            return &plugins[index].tool;
    return NULL;
}

/* Returns false for a library that declines to be a tool, as multi_tool does. */
static bool load(struct loading *loading, size_t position, const char *entry) {
    static lapse_host host = {.size = sizeof host, .claim_message = message_claim};
    const char *path = loading->candidates.items[position].path;
    const struct library *library = path ? library_find(path) : NULL;
    /* Only what follows a tool that may chain is still to be opened. */
    if (path && !library)
        library = library_open(path);
    if (!library || !library->handle) {
        report_not_loaded(entry, library && library->error ? library->error : "out of memory");
        return true;
    }
    unsigned index = index_for(library->handle);
    if (index == MAX_TOOLS) {
        message("the tool %s is not loaded. List at most %d tools", entry, MAX_TOOLS - 1);
        return true;
    }
    if (plugins[index].handle) {
        loading->listed |= 1U << index;
        return true;
    }
    lapse_callbacks hooks = library->hooks;
    lapse_tool_attach_function *attach = library->attach;
    if (!library->has_hooks && !attach) {
        message("the tool %s is ignored: it exports no hook. Check its hooks' names, and that they "
                "have C linkage",
                entry);
        return true;
    }
    /* Others may need MPI, or a GPU, which are gone by then. */
    if (!attach && (loading->choice->starter == STARTED_BY_EXIT ||
                    must_leave_to_kokkos(loading, position, entry)))
        return true;
    if (!host.start_directory)
        host.start_directory = origin()->directory;
    host.start_ns = origin()->monotonic_ns;
    host.start_pid = origin()->pid;
    if (attach)
        attach(&host, &hooks);
    if (!hooks.size)
        return false;
    plugins[index] =
        (struct plugin){library->handle, handshake_tool(&hooks, index, attach != NULL)};
    plugins[index].tool.shares_with = first_with_hooks_of(&plugins[index].tool);
    STORE_RELEASE(loading->tools[index], &plugins[index].tool);
    loading->listed |= 1U << index;
    begin_watching_for_chain(loading, &plugins[index].tool, position, library->may_chain);
    return true;
}

bool plugin_load_list(const char *list, const struct choice *choice, struct tool *tools[MAX_TOOLS],
                      unsigned *listed) {
    struct loading loading = {.choice = choice, .tools = tools};
    struct tool_list names;
    if (!tool_list_split(list, &names) || !VECTOR_EXTEND(loading.candidates, names.entries.count))
        message("out of memory: tools in \"%s\" are not loaded. Raise the memory limit",
                list ? list : "");
    for (size_t i = 0; i < loading.candidates.count; i++)
        loading.candidates.items[i].path = library_resolve(names.entries.items[i]);
    bool names_a_tool = false;
    for (size_t i = 0; i < loading.candidates.count; i++)
        if (!loading.candidates.items[i].chained)
            names_a_tool |= load(&loading, i, names.entries.items[i]);
    VECTOR_EACH (candidate, loading.candidates)
        free(candidate->path);
    VECTOR_FREE(loading.candidates);
    tool_list_free(&names);
    *listed |= loading.listed;
    return names_a_tool;
}
