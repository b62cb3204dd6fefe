/* A tool that prints each call with its arguments, so tests see just what a binding passed on. */
#include <lapse/tool.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SAY(...) dprintf(STDOUT_FILENO, __VA_ARGS__)

static void say_event(const char *what, const char *name, const lapse_attributes *attributes) {
    SAY("%s [%s]", what, name);
    if (attributes && attributes->category)
        SAY(" category %" PRIu32, attributes->category);
    if (attributes && attributes->file)
        SAY(" at %s:%" PRIu32, attributes->file, attributes->line);
    SAY("\n");
}

static void create(const char *name, const lapse_attributes *attributes, uint32_t *id) {
    static uint32_t made;
    *id = ++made;
    say_event("create", name, attributes);
}

static void push(const char *name, const lapse_attributes *attributes) {
    say_event("push", name, attributes);
}

static uintptr_t scopes[64];
static size_t scope_count;

static void push_scope_with(const char *name, const lapse_attributes *attributes,
                            const int64_t *lap, uintptr_t scope) {
    (void)lap;
    scopes[scope_count++] = scope;
    say_event("scope", name, attributes);
}

static void push_scope(const char *name, uintptr_t scope) {
    push_scope_with(name, NULL, NULL, scope);
}

static void pop_scope(uintptr_t scope) {
    size_t number = scope_count;
    while (scopes[number - 1] != scope)
        number--;
    SAY("leave %zu\n", number);
}

static void mark(const char *name, const lapse_attributes *attributes) {
    say_event("mark", name, attributes);
}

static bool query(const char *name, lapse_figures *figures) {
    if (strcmp(name, "solve") != 0 || figures->size != sizeof *figures)
        return false;
    *figures = (lapse_figures){sizeof *figures, 1, 2, 3, 4, 5, 6, 7, 8};
    return true;
}

/* clang-format off */
static void lap(int64_t iteration) { SAY("lap %" PRId64 "\n", iteration); }
static void category(uint32_t number, const char *name, uint32_t argb) {
    SAY("category %" PRIu32 " [%s] %" PRIx32 "\n", number, name, argb);
}
static void counter(const char *name, double value) { SAY("counter [%s] %g\n", name, value); }
static void time_add(const char *name, double value) { SAY("time [%s] %g\n", name, value); }
static void thread_name(const char *name) { SAY("thread [%s]\n", name); }
static void report(void) { SAY("report\n"); }
static void reset(void) { SAY("reset\n"); }

LAPSE_HOOK(start_profile_section)(uint32_t id) { SAY("start %" PRIu32 "\n", id); }
LAPSE_HOOK(stop_profile_section)(uint32_t id) { SAY("stop %" PRIu32 "\n", id); }
LAPSE_HOOK(destroy_profile_section)(uint32_t id) { SAY("destroy %" PRIu32 "\n", id); }
LAPSE_HOOK(pop_profile_region)(void) { SAY("pop\n"); }
LAPSE_HOOK(declare_metadata)(const char *key, const char *value) {
    SAY("metadata [%s] [%s]\n", key, value);
}
LAPSE_HOOK(begin_parallel_reduce)(const char *name, uint32_t device, uint64_t *id) {
    *id = 0;
    SAY("reduce [%s] %" PRIu32 "\n", name, device);
}
LAPSE_HOOK(end_parallel_reduce)(uint64_t id) { SAY("end reduce %" PRIu64 "\n", id); }
LAPSE_HOOK(begin_fence)(const char *name, uint32_t device, uint64_t *id) {
    *id = 0;
    SAY("fence [%s] %" PRIu32 "\n", name, device);
}
LAPSE_HOOK(end_fence)(uint64_t id) { SAY("end fence %" PRIu64 "\n", id); }
LAPSE_HOOK(allocate_data)(lapse_space space, const char *label, const void *data, uint64_t bytes) {
    SAY("allocate [%s] [%s] %d %" PRIu64 "\n", space.name, label, *(const int *)data, bytes);
}
LAPSE_HOOK(deallocate_data)(lapse_space space, const char *label, const void *data,
                            uint64_t bytes) {
    SAY("free [%s] [%s] %d %" PRIu64 "\n", space.name, label, *(const int *)data, bytes);
}
LAPSE_HOOK(begin_deep_copy)(lapse_space to_space, const char *to_label, const void *to,
                            lapse_space from_space, const char *from_label, const void *from,
                            uint64_t bytes) {
    SAY("copy [%s] [%s] %d [%s] [%s] %d %" PRIu64 "\n", to_space.name, to_label, *(const int *)to,
        from_space.name, from_label, *(const int *)from, bytes);
}
LAPSE_HOOK(end_deep_copy)(void) { SAY("end copy\n"); }
/* clang-format on */

void lapse_tool_attach(const lapse_host *host, lapse_callbacks *callbacks) {
    (void)host;
    callbacks->flags = LAPSE_TOOL_THREAD_SAFE;
    callbacks->create_section_with = create;
    callbacks->push_region_with = push;
    if (getenv("LOG_SCOPES")) {
        callbacks->push_scope = push_scope;
        callbacks->push_scope_with = push_scope_with;
        callbacks->pop_scope = pop_scope;
    }
    callbacks->mark_with = mark;
    callbacks->push_lap = lap;
    callbacks->define_category = category;
    callbacks->counter = counter;
    callbacks->time_add = time_add;
    callbacks->thread_name = thread_name;
    callbacks->report = report;
    callbacks->reset = reset;
    callbacks->query = query;
}
