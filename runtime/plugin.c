#include "plugin.h"

#include "handshake.h"
#include "process.h"
#include "support/message.h"
#include "support/origin.h"
#include "support/tool_list.h"

#include <dlfcn.h>
#include <string.h>

static struct plugin {
    void *library;
    struct tool tool;
} plugins[LANES];

/* One entry of the list. */
struct candidate {
    char *path;
    bool was_loaded; /* before the tool in hand began */
    bool chained;    /* an earlier tool has loaded it, and passes events on to it */
};

struct loading {
    VECTOR(struct candidate) candidates;
    struct tool **lanes;
    bool *listed;
    bool left_to_kokkos;
};

static bool is_loaded(const char *path) {
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (library)
        dlclose(library);
    return library != NULL;
}

/* Returns whether there is any. */
static bool find_hooks(void *library, lapse_callbacks *hooks) {
    bool any = false;
    *hooks = (lapse_callbacks){.size = sizeof *hooks};
#define FIND_HOOK(name, parameters)                                                                \
    hooks->name = (lapse_hook_##name *)dlsym(library, "kokkosp_" #name);                           \
    any |= hooks->name != NULL;
    LAPSE_KOKKOS_HOOKS(FIND_HOOK)
    return any;
}

/* Kokkos will initialise and finalize the first tool listed, and any that it chains to. A tool that
 * knows Lapse counts its hosts. Others crash when two hosts do that, or send events after the
 * finalize, and there is no telling when Kokkos does what. */
static bool must_leave_to_kokkos(struct loading *loading, size_t position, const char *entry) {
    if (position == 0)
        loading->left_to_kokkos = process_has_kokkos();
    if (loading->left_to_kokkos)
        message("%s is left to Kokkos and gets no lapse_* calls, as it may not survive two hosts. "
                "List %s/multi_tool.so first to give it the events of both",
                entry, process_tools_directory());
    return loading->left_to_kokkos;
}

/* A chaining tool, such as Kokkos's sampler, loads the entries after its own as it begins. */
static void begin_watching_for_chain(struct loading *loading, struct tool *tool, size_t position) {
    struct candidate *candidates = loading->candidates.items;
    size_t end = tool->attached ? 0 : loading->candidates.count;
    for (size_t later = position + 1; later < end; later++)
        candidates[later].was_loaded = is_loaded(candidates[later].path);
    handshake_begin(tool, (int)position);
    for (size_t later = position + 1; later < end; later++)
        candidates[later].chained |=
            !candidates[later].was_loaded && is_loaded(candidates[later].path);
}

/* The lane that has this library, else the first free one, else LANES. */
static unsigned lane_for(const void *library) {
    unsigned lane = CALLBACKS_LANE + 1;
    while (lane < LANES && plugins[lane].library && plugins[lane].library != library)
        lane++;
    return lane;
}

/* Returns false for a library that declines to be a tool, as multi_tool does. */
static bool load(struct loading *loading, size_t position, const char *entry) {
    static lapse_host host = {.size = sizeof host, .claim_message = message_claim};
    const char *path = loading->candidates.items[position].path;
    /* Not global, as in Kokkos: with several tools, one would bind to another's variables. */
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library) {
        message("cannot load the tool %s: %s. Give its path, or the short name of a tool in %s",
                entry, path ? dlerror() : "out of memory", process_tools_directory());
        return true;
    }
    unsigned lane = lane_for(library);
    if (lane == LANES) {
        message("the tool %s is not loaded. List at most %d tools", entry, LANES - 1);
        return true;
    }
    if (plugins[lane].library) {
        loading->listed[lane] = true;
        return true;
    }
    lapse_callbacks hooks;
    lapse_tool_attach_function *attach =
        (lapse_tool_attach_function *)dlsym(library, "lapse_tool_attach");
    if (!find_hooks(library, &hooks) && !attach) {
        message("the tool %s is ignored: it exports no hook. Check its hooks' names, and that they "
                "have C linkage",
                entry);
        return true;
    }
    if (!attach && must_leave_to_kokkos(loading, position, entry))
        return true;
    if (!host.start_directory)
        host.start_directory = origin()->directory;
    host.start_ns = origin()->monotonic_ns;
    host.start_pid = origin()->pid;
    if (attach)
        attach(&host, &hooks);
    if (!hooks.size)
        return false;
    plugins[lane] = (struct plugin){library,
                                    {.hooks = hooks,
                                     .lane = lane,
                                     .shielded = !(hooks.flags & LAPSE_TOOL_THREAD_SAFE),
                                     .attached = attach != NULL}};
    loading->lanes[lane] = &plugins[lane].tool;
    loading->listed[lane] = true;
    begin_watching_for_chain(loading, &plugins[lane].tool, position);
    return true;
}

bool plugin_load_list(const char *list, struct tool *lanes[LANES], bool listed[LANES]) {
    struct loading loading = {.lanes = lanes, .listed = listed};
    struct tool_list names;
    if (!tool_list_split(list, &names) || !VECTOR_EXTEND(loading.candidates, names.entries.count))
        message("out of memory: tools in \"%s\" are not loaded. Raise the memory limit",
                list ? list : "");
    for (size_t i = 0; i < loading.candidates.count; i++)
        loading.candidates.items[i].path = tool_list_resolve(
            names.entries.items[i], process_tools_directory(), origin()->directory);
    bool names_a_tool = false;
    for (size_t i = 0; i < loading.candidates.count; i++)
        if (!loading.candidates.items[i].chained)
            names_a_tool |= load(&loading, i, names.entries.items[i]);
    /* The program's next dlerror must not see our failed look-ups. */
    dlerror();
    VECTOR_EACH (candidate, loading.candidates)
        free(candidate->path);
    VECTOR_FREE(loading.candidates);
    tool_list_free(&names);
    return names_a_tool;
}
