/* For authors of tool plugins. The hooks are Kokkos's, so a plugin loads in both hosts:
 *
 *     LAPSE_HOOK(push_profile_region)(const char *name) { ... }
 *
 * Strings and tables passed to a hook belong to the host and die when the hook returns. */
#ifndef LAPSE_TOOL_H
#define LAPSE_TOOL_H

#include <lapse/types.h>
#include <stdbool.h>

#ifdef __cplusplus
#define LAPSE_TOOL_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define LAPSE_TOOL_EXPORT __attribute__((visibility("default")))
#endif

/* Kokkos leaves the last byte unset: read at most 63. */
typedef struct lapse_space {
    char name[64];
} lapse_space;

typedef struct lapse_tool_settings {
    bool requires_global_fencing; /* true on entry */
    bool reserved[255];
} lapse_tool_settings;

typedef struct lapse_tool_interface {
    /* Waits for all devices. For a tool that exports lapse_tool_attach, liblapse passes NULL until
     * the program supplies a fence, and then calls the hook again. */
    void (*fence)(uint32_t device);
    void *reserved[31];
} lapse_tool_interface;

/* Every Kokkos hook but those for tuning, as X(name without "kokkosp_", (parameters)). */
/* clang-format off */
#define LAPSE_KOKKOS_HOOKS(X)                                                                      \
    X(init_library, (int position, uint64_t version, uint32_t device_count, void *devices))        \
    X(finalize_library, (void))                                                                    \
    X(parse_args, (int argc, char **argv))                                                         \
    X(print_help, (char *program))                                                                 \
    X(begin_parallel_for, (const char *name, uint32_t device, uint64_t *id))                       \
    X(end_parallel_for, (uint64_t id))                                                             \
    X(begin_parallel_reduce, (const char *name, uint32_t device, uint64_t *id))                    \
    X(end_parallel_reduce, (uint64_t id))                                                          \
    X(begin_parallel_scan, (const char *name, uint32_t device, uint64_t *id))                      \
    X(end_parallel_scan, (uint64_t id))                                                            \
    X(push_profile_region, (const char *name))                                                     \
    X(pop_profile_region, (void))                                                                  \
    X(allocate_data, (lapse_space space, const char *label, const void *data, uint64_t bytes))     \
    X(deallocate_data, (lapse_space space, const char *label, const void *data, uint64_t bytes))   \
    X(create_profile_section, (const char *name, uint32_t *id))                                    \
    X(start_profile_section, (uint32_t id))                                                        \
    X(stop_profile_section, (uint32_t id))                                                         \
    X(destroy_profile_section, (uint32_t id))                                                      \
    X(profile_event, (const char *name))                                                           \
    X(begin_deep_copy, (lapse_space to_space, const char *to_label, const void *to,                \
                        lapse_space from_space, const char *from_label, const void *from,          \
                        uint64_t bytes))                                                           \
    X(end_deep_copy, (void))                                                                       \
    X(begin_fence, (const char *name, uint32_t device, uint64_t *id))                              \
    X(end_fence, (uint64_t id))                                                                    \
    X(dual_view_sync, (const char *label, const void *data, bool to_device))                       \
    X(dual_view_modify, (const char *label, const void *data, bool on_device))                     \
    X(declare_metadata, (const char *key, const char *value))                                      \
    X(provide_tool_programming_interface, (uint32_t count, lapse_tool_interface interface))        \
    X(request_tool_settings, (uint32_t count, lapse_tool_settings *settings))
/* clang-format on */

#define LAPSE_HOOK_TYPE_(name, parameters) typedef void lapse_hook_##name parameters;
LAPSE_KOKKOS_HOOKS(LAPSE_HOOK_TYPE_)

/* Begins the definition of an exported hook. A wrong name or parameter list does not compile. */
#define LAPSE_HOOK(name)                                                                           \
    LAPSE_TOOL_EXPORT lapse_hook_##name kokkosp_##name;                                            \
    LAPSE_TOOL_EXPORT void kokkosp_##name

enum {
    /* Hooks may run concurrently, cope with unbalanced calls and keep errno, so the host need not
     * shield them. */
    LAPSE_TOOL_THREAD_SAFE = 1,
    /* The tool has no static destructors, so at exit it is finalized after the program's. */
    LAPSE_TOOL_FINALIZE_LAST = 2,
    /* The tool times the program, so begins reach it last and ends first, wherever it is listed. */
    LAPSE_TOOL_INNERMOST = 4
};

/* All that a tool can be told. Any member may be NULL. The struct grows at its end. */
typedef struct lapse_callbacks {
    size_t size;    /* sizeof(lapse_callbacks), as its owner was compiled */
    uint64_t flags; /* LAPSE_TOOL_* */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define LAPSE_HOOK_MEMBER_(name, parameters) lapse_hook_##name *name;
    LAPSE_KOKKOS_HOOKS(LAPSE_HOOK_MEMBER_)

    /* Richer forms of a Kokkos hook, called in its place. Without them the plain hook is called. */
    void (*create_section_with)(const char *name, const lapse_attributes *attributes, uint32_t *id);
    void (*push_region_with)(const char *name, const lapse_attributes *attributes);
    void (*mark_with)(const char *name, const lapse_attributes *attributes);
    /* A section that is started once and may stop on any thread. `attributes` may be NULL. */
    void (*create_range)(const char *name, const lapse_attributes *attributes, uint32_t *id);
    /* Ended by pop_profile_region. The plain form is a region named LAPSE_LAP_NAME. */
    void (*push_lap)(int64_t iteration);

    /* What Kokkos has no hook for. */
    void (*define_category)(uint32_t category, const char *name, uint32_t argb);
    void (*counter)(const char *name, double value);
    void (*thread_name)(const char *name);
    void (*time_add)(const char *name, double seconds);
    void (*report)(void);
    void (*reset)(void);
    /* Fills at most figures->size bytes. Returns false if no section has this name. */
    bool (*query)(const char *name, lapse_figures *figures);

    /* A region or lap whose end names its begin: a tool has all three or none. `scope` is distinct
     * among open scopes. They may end in any order, and on another thread. `attributes` and `lap`,
     * the iteration, may be NULL. */
    void (*push_scope)(const char *name, uintptr_t scope);
    void (*push_scope_with)(const char *name, const lapse_attributes *attributes,
                            const int64_t *lap, uintptr_t scope);
    void (*pop_scope)(uintptr_t scope);

    /* For a thread-safe tool that gathers data by itself. The last call holds, and one may repeat
     * the one before. A signal handler may make it. */
    void (*set_paused)(bool is_paused);
} lapse_callbacks;

#define LAPSE_LAP_NAME "lap"

/* What liblapse tells a tool. It lives as long as the process, and grows at its end. */
typedef struct lapse_host {
    size_t size;
    /* As they were when liblapse was loaded. */
    const char *start_directory;
    uint64_t start_ns; /* CLOCK_MONOTONIC */
    int32_t start_pid;
    /* True the first time that any tool passes this key, so that they say a thing once between
     * them. The key 0 asks whether descriptor 2 is the program's standard error. */
    bool (*claim_message)(uint64_t key);
} lapse_host;

/* Optional. liblapse calls it before init_library; Kokkos never does. `callbacks` arrives with the
 * host's size and the hooks that the plugin exports. The tool may set or clear any member that lies
 * within that size, or decline to run by setting the size to 0. Kokkos and liblapse may both load a
 * tool that attaches, so it must count its inits and finalizes. */
typedef void lapse_tool_attach_function(const lapse_host *host, lapse_callbacks *callbacks);
LAPSE_TOOL_EXPORT lapse_tool_attach_function lapse_tool_attach;

#endif
