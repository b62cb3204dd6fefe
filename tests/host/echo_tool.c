/* A tool that prints each call that it gets, as "NAME: hook arguments".
 * ECHO_FENCES=0 declines fences; ECHO_EXIT_AT names a mark at which it calls exit; ECHO_INNERMOST
 * sets that flag. With ECHO_SCOPES it has the hooks for scopes, shielded if that is "shielded". */
#include <errno.h>
#include <inttypes.h>
#include <lapse/tool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Like many a real tool, the ones that know only Kokkos leave errno changed. */
#define SAY(format, ...)                                                                           \
    (dprintf(1, NAME ": " format "\n", ##__VA_ARGS__), errno = KNOWS_LAPSE ? errno : EDOM)

/* Each tool numbers from its own base, and kernel ids need all 64 bits. */
static uint32_t sections = BASE * 100;
static uint64_t kernels = (uint64_t)BASE << 60;
static void (*fence)(uint32_t);

LAPSE_HOOK(init_library)(int position, uint64_t version, uint32_t device_count, void *devices) {
    SAY("init %d %" PRIu64 " %u %s", position, version, device_count, devices ? "devices" : "-");
}

LAPSE_HOOK(finalize_library)(void) {
    SAY("finalize");
}

LAPSE_HOOK(parse_args)(int argc, char **argv) {
    const char *slash = strrchr(argv[0], '/');
    dprintf(1, NAME ": args %s", slash ? slash + 1 : argv[0]);
    for (int i = 1; i < argc; i++)
        dprintf(1, " [%s]", argv[i]);
    dprintf(1, "%s\n", argv[argc] ? " unterminated" : "");
}

LAPSE_HOOK(print_help)(char *program) {
    SAY("help %s", program ? "program" : "-");
}

LAPSE_HOOK(request_tool_settings)(uint32_t count, lapse_tool_settings *settings) {
    SAY("settings %u %d", count, settings->requires_global_fencing);
    const char *wanted = getenv("ECHO_FENCES");
    settings->requires_global_fencing = !wanted || strcmp(wanted, "0") != 0;
}

LAPSE_HOOK(provide_tool_programming_interface)(uint32_t count, lapse_tool_interface interface) {
    SAY("interface %u %s", count, interface.fence ? "fence" : "-");
    fence = interface.fence;
}

#define SPAN_HOOKS(hook, word)                                                                     \
    LAPSE_HOOK(begin_##hook)(const char *name, uint32_t device, uint64_t *id) {                    \
        SAY(word " %s %x %" PRIx64, name, device, *id);                                            \
        *id = ++kernels;                                                                           \
    }                                                                                              \
    LAPSE_HOOK(end_##hook)(uint64_t id) {                                                          \
        SAY("end_" word " %" PRIx64, id);                                                          \
    }

SPAN_HOOKS(parallel_for, "for")
SPAN_HOOKS(parallel_reduce, "reduce")
SPAN_HOOKS(parallel_scan, "scan")
SPAN_HOOKS(fence, "fence")

LAPSE_HOOK(push_profile_region)(const char *name) {
    SAY("push %s", name);
}

LAPSE_HOOK(pop_profile_region)(void) {
    SAY("pop");
}

LAPSE_HOOK(allocate_data)(lapse_space space, const char *label, const void *data, uint64_t bytes) {
    SAY("allocate %.63s %s %d %" PRIu64, space.name, label, data != NULL, bytes);
}

LAPSE_HOOK(deallocate_data)
(lapse_space space, const char *label, const void *data, uint64_t bytes) {
    SAY("deallocate %.63s %s %d %" PRIu64, space.name, label, data != NULL, bytes);
}

LAPSE_HOOK(begin_deep_copy)
(lapse_space to_space, const char *to_label, const void *to, lapse_space from_space,
 const char *from_label, const void *from, uint64_t bytes) {
    SAY("copy %.63s %s %d %.63s %s %d %" PRIu64, to_space.name, to_label, to != NULL,
        from_space.name, from_label, from != NULL, bytes);
}

LAPSE_HOOK(end_deep_copy)(void) {
    SAY("end_copy");
}

LAPSE_HOOK(create_profile_section)(const char *name, uint32_t *id) {
    SAY("create %s", name);
    *id = ++sections;
}

LAPSE_HOOK(start_profile_section)(uint32_t id) {
    SAY("start %u", id);
}

LAPSE_HOOK(stop_profile_section)(uint32_t id) {
    SAY("stop %u", id);
}

LAPSE_HOOK(destroy_profile_section)(uint32_t id) {
    SAY("destroy %u", id);
}

LAPSE_HOOK(profile_event)(const char *name) {
    SAY("mark %s", name);
    const char *last = getenv("ECHO_EXIT_AT");
    if (last && strcmp(name, last) == 0)
        exit(3);
    if (strcmp(name, "please-fence") == 0)
        fence(7);
}

LAPSE_HOOK(dual_view_sync)(const char *label, const void *data, bool to_device) {
    SAY("sync %s %d %d", label, data != NULL, to_device);
}

LAPSE_HOOK(dual_view_modify)(const char *label, const void *data, bool on_device) {
    SAY("modify %s %d %d", label, data != NULL, on_device);
}

LAPSE_HOOK(declare_metadata)(const char *key, const char *value) {
    SAY("metadata %s=%s", key, value);
}

#if BASE == 2
LAPSE_TOOL_EXPORT void kokkosp_begin_context(size_t context) {
    SAY("context %zu", context);
}
#endif

#if KNOWS_LAPSE
static void say_with(const char *word, const char *name, const lapse_attributes *attributes) {
    if (attributes)
        SAY("%s %s %u %s:%u", word, name, attributes->category, attributes->file, attributes->line);
    else
        SAY("%s %s", word, name);
}

static void create_with(const char *name, const lapse_attributes *attributes, uint32_t *id) {
    say_with("create", name, attributes);
    *id = ++sections;
}

static void create_range(const char *name, const lapse_attributes *attributes, uint32_t *id) {
    say_with("range", name, attributes);
    *id = ++sections;
}

static void push_with(const char *name, const lapse_attributes *attributes) {
    say_with("push", name, attributes);
}

static void mark_with(const char *name, const lapse_attributes *attributes) {
    say_with("mark", name, attributes);
}

static void push_lap(int64_t iteration) {
    SAY("lap %" PRId64, iteration);
}

static struct {
    uintptr_t id;
    char name[32];
} scopes[64];

static void push_scope_with(const char *name, const lapse_attributes *attributes,
                            const int64_t *lap, uintptr_t scope) {
    size_t at = 0;
    while (scopes[at].id)
        at++;
    scopes[at].id = scope;
    snprintf(scopes[at].name, sizeof scopes[at].name, "%s", name);
    if (lap)
        SAY("scope %s %" PRId64, name, *lap);
    else
        say_with("scope", name, attributes);
}

static void push_scope(const char *name, uintptr_t scope) {
    push_scope_with(name, NULL, NULL, scope);
}

static void pop_scope(uintptr_t scope) {
    size_t at = 0;
    while (scopes[at].id != scope)
        at++;
    scopes[at].id = 0;
    SAY("leave %s", scopes[at].name);
}

static void define_category(uint32_t category, const char *name, uint32_t argb) {
    SAY("category %u %s %x", category, name, argb);
}

static void counter(const char *name, double value) {
    SAY("counter %s %g", name, value);
}

static void thread_name(const char *name) {
    SAY("thread %s", name);
}

static void time_add(const char *name, double seconds) {
    SAY("time %s %g", name, seconds);
}

static void report(void) {
    SAY("report");
}

static void reset(void) {
    SAY("reset");
}

static bool query(const char *name, lapse_figures *figures) {
    figures->calls = 42;
    return strcmp(name, "known") == 0;
}

void lapse_tool_attach(const lapse_host *host, lapse_callbacks *callbacks) {
    SAY("attach %s", host->start_directory);
    callbacks->flags = LAPSE_TOOL_THREAD_SAFE | LAPSE_TOOL_FINALIZE_LAST;
    if (getenv("ECHO_INNERMOST"))
        callbacks->flags |= LAPSE_TOOL_INNERMOST;
    const char *has_scopes = getenv("ECHO_SCOPES");
    if (has_scopes) {
        callbacks->flags = strcmp(has_scopes, "shielded") == 0 ? 0 : callbacks->flags;
        callbacks->push_scope = push_scope;
        callbacks->push_scope_with = push_scope_with;
        callbacks->pop_scope = pop_scope;
    }
    callbacks->create_section_with = create_with;
    callbacks->create_range = create_range;
    callbacks->push_region_with = push_with;
    callbacks->mark_with = mark_with;
    callbacks->push_lap = push_lap;
    callbacks->define_category = define_category;
    callbacks->counter = counter;
    callbacks->thread_name = thread_name;
    callbacks->time_add = time_add;
    callbacks->report = report;
    callbacks->reset = reset;
    callbacks->query = query;
}
#endif
