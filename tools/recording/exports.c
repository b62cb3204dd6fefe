/* The hooks that a recording tool exports. They hand each call to the process's one recorder. */
#include "recorder/calls/sections.h"
#include "recorder/calls/span_hooks.h"
#include "recording/tool.h"
#include "support/guard.h"
#include "support/options.h"
#include "support/origin.h"
#include "support/tool_list.h"

#include <string.h>

const struct recorder *recorder;
static bool has_lapse_host, has_options;
/* Where events go: NULL before the first, then the recorder's hooks, or none. */
static const lapse_callbacks *route;
static bool routes_to_own_copy;

/* Before the tool's own constructors. */
__attribute__((constructor(101))) static void at_load(void) {
    recorder = recorder_of_process();
    recorder->loaded(&this_tool);
}

/* This library's own copy of the options, which only a source reads. */
static void load_options(int argc, char **argv) {
    if (!this_tool.connect)
        return;
    struct guard guard;
    guard_enter(&guard);
    if (!has_options)
        options_load(origin()->directory);
    has_options = true;
    if (argc)
        options_parse_arguments(argc, argv);
    guard_leave(&guard);
}

LAPSE_HOOK(init_library)(int position, uint64_t version, uint32_t device_count, void *devices) {
    (void)version, (void)device_count, (void)devices;
    load_options(0, NULL);
    recorder->init(&this_tool);
    if (!has_lapse_host && position == 0)
        tool_list_warn_if_ignored();
}

LAPSE_HOOK(finalize_library)(void) {
    recorder->finalize(false);
}

LAPSE_HOOK(parse_args)(int argc, char **argv) {
    recorder->parse_arguments(argc, argv);
    load_options(argc, argv);
}

LAPSE_HOOK(print_help)(char *program) {
    (void)program;
    fprintf(stderr, "Lapse %s, %s. Options, as variables, config keys or tool arguments:\n",
            LAPSE_VERSION, this_tool.name);
    options_print_help(stderr, this_tool.option_users);
}

static void finalize_for_liblapse(void) {
    recorder->finalize(true);
}

/* liblapse sends each event once to tools whose hooks are the same. */
void lapse_tool_attach(const lapse_host *host, lapse_callbacks *callbacks) {
    has_lapse_host = true;
    origin_defer_to(host);
    lapse_callbacks hooks = {.flags = recorder->hooks.flags};
    if (recorder->attach(host, callbacks->size <= offsetof(lapse_callbacks, push_scope)))
        hooks = recorder->hooks;
    hooks.size = callbacks->size < sizeof hooks ? callbacks->size : sizeof hooks;
    hooks.init_library = kokkosp_init_library;
    hooks.finalize_library = finalize_for_liblapse;
    hooks.parse_args = kokkosp_parse_args;
    hooks.print_help = kokkosp_print_help;
    memcpy(callbacks, &hooks, hooks.size);
}

COLD static const lapse_callbacks *choose_route(void) {
    static const lapse_callbacks none;
    STORE_RELEASE(route, recorder->claim_events(&this_tool) ? &recorder->hooks : &none);
    STORE_RELEASE(routes_to_own_copy, LOAD(route)->push_profile_region == region_push);
    return LOAD(route);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own */
#define TAKE_ROUTE(hook, arguments)                                                                \
    const lapse_callbacks *hooks = LOAD_ACQUIRE(route);                                            \
    hooks = LIKELY(hooks) ? hooks : choose_route();                                                \
    if (LIKELY(hooks->hook))                                                                       \
    hooks->hook arguments

#define FORWARD(hook, parameters, arguments)                                                       \
    LAPSE_HOOK(hook) parameters {                                                                  \
        TAKE_ROUTE(hook, arguments);                                                               \
    }

/* With cold caches, the way through the table is two misses in a row. A jump to `own` is none. */
#define FORWARD_QUICKLY(hook, own, parameters, arguments)                                          \
    EVENT_PATH LAPSE_HOOK(hook) parameters {                                                       \
        if (LIKELY(LOAD_ACQUIRE(routes_to_own_copy))) {                                            \
            own arguments;                                                                         \
            return;                                                                                \
        }                                                                                          \
        TAKE_ROUTE(hook, arguments);                                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define FORWARD_SPAN(span, own)                                                                    \
    FORWARD_QUICKLY(begin_##span, own, (const char *name, uint32_t device, uint64_t *id),          \
                    (name, device, id))                                                            \
    FORWARD_QUICKLY(end_##span, kernel_end, (uint64_t id), (id))

/* clang-format off */
FORWARD_QUICKLY(push_profile_region, region_push, (const char *name), (name))
FORWARD_QUICKLY(pop_profile_region, region_pop, (void), ())
FORWARD_SPAN(parallel_for, kernel_begin_for)
FORWARD_SPAN(parallel_reduce, kernel_begin_reduce)
FORWARD_SPAN(parallel_scan, kernel_begin_scan)
FORWARD_SPAN(fence, fence_begin)
FORWARD(create_profile_section, (const char *name, uint32_t *id), (name, id))
FORWARD_QUICKLY(start_profile_section, section_start, (uint32_t id), (id))
FORWARD_QUICKLY(stop_profile_section, section_stop, (uint32_t id), (id))
FORWARD(destroy_profile_section, (uint32_t id), (id))
FORWARD(profile_event, (const char *name), (name))
FORWARD(allocate_data, (lapse_space space, const char *label, const void *data, uint64_t bytes),
        (space, label, data, bytes))
FORWARD(deallocate_data, (lapse_space space, const char *label, const void *data, uint64_t bytes),
        (space, label, data, bytes))
FORWARD(begin_deep_copy, (lapse_space to_space, const char *to_label, const void *to,
                          lapse_space from_space, const char *from_label, const void *from,
                          uint64_t bytes),
        (to_space, to_label, to, from_space, from_label, from, bytes))
FORWARD(end_deep_copy, (void), ())
FORWARD(dual_view_sync, (const char *label, const void *data, bool to_device),
        (label, data, to_device))
FORWARD(dual_view_modify, (const char *label, const void *data, bool on_device),
        (label, data, on_device))
FORWARD(declare_metadata, (const char *key, const char *value), (key, value))
/* clang-format on */

/* These two are no events: they come before any, and from every host. */
LAPSE_HOOK(request_tool_settings)(uint32_t count, lapse_tool_settings *settings) {
    recorder->hooks.request_tool_settings(count, settings);
}

LAPSE_HOOK(provide_tool_programming_interface)(uint32_t count, lapse_tool_interface interface) {
    recorder->hooks.provide_tool_programming_interface(count, interface);
}
