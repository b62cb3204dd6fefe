/* The life-cycle hooks, and the calls that annotate a recording. */
#include "calls/recording.h"
#include "calls/sections.h"
#include "calls/spans.h"
#include "recorder/store/facts.h"
#include "support/message.h"
#include "support/options.h"

#include <math.h>

LAPSE_HOOK(init_library)(int position, uint64_t version, uint32_t device_count, void *devices) {
    (void)version, (void)device_count, (void)devices;
    recording_init(position);
}

LAPSE_HOOK(finalize_library)(void) {
    recording_finalize();
}

LAPSE_HOOK(parse_args)(int argc, char **argv) {
    recording_parse_arguments(argc, argv);
}

LAPSE_HOOK(print_help)(char *program) {
    (void)program;
    fprintf(stderr, "Lapse %s, %s. Options, as variables, config keys or tool arguments:\n",
            LAPSE_VERSION, sink.name);
    options_print_help(stderr, sink.option_users);
}

static void add_value(const char *name, enum name_kind kind, const lapse_attributes *attributes,
                      double value) {
    struct thread *thread = thread_enter_out_of_line();
    if (!thread)
        return;
    sink_effort(&thread->sink, EFFORT_VALUE);
    struct row *row = row_with(thread, name, kind, attributes);
    if (row && sink_shows(&row->sink))
        sink_value(&thread->sink, &row->sink, value);
    thread_leave(thread);
}

static void mark_with(const char *name, const lapse_attributes *attributes) {
    add_value(name, KIND_MARK, attributes, 0);
}

static void counter(const char *name, double value) {
    add_value(name, KIND_COUNTER, NULL, value);
}

static void time_add(const char *name, double seconds) {
    if (isfinite(seconds) && !isless(seconds, 0))
        add_value(name, KIND_ADDED_TIME, NULL, seconds);
    else
        message_once("the time added to \"%.80s\" is negative or not finite; such times are "
                     "ignored. Check how it is measured",
                     name);
}

LAPSE_HOOK(profile_event)(const char *name) {
    mark_with(name, NULL);
}

static void mark_dual_view(const char *what, const char *label) {
    char name[256];
    snprintf(name, sizeof name, "%s: %s", what, label);
    mark_with(name, NULL);
}

LAPSE_HOOK(dual_view_sync)(const char *label, const void *data, bool to_device) {
    (void)data;
    mark_dual_view(to_device ? "sync to device" : "sync to host", label);
}

LAPSE_HOOK(dual_view_modify)(const char *label, const void *data, bool on_device) {
    (void)data;
    mark_dual_view(on_device ? "modified on device" : "modified on host", label);
}

static void set_fact(enum spool_record_type type, uint32_t id, const char *key, uint32_t value,
                     const char *text) {
    struct thread *thread = thread_enter_out_of_line();
    if (!thread)
        return;
    fact_set(type, type == RECORD_THREAD_NAME ? thread->id : id, key, value, text);
    thread_leave(thread);
}

LAPSE_HOOK(declare_metadata)(const char *key, const char *value) {
    set_fact(RECORD_METADATA, 0, key, 0, value);
}

static void define_category(uint32_t category, const char *name, uint32_t argb) {
    set_fact(RECORD_CATEGORY, category, NULL, argb, name);
}

static void thread_name(const char *name) {
    set_fact(RECORD_THREAD_NAME, 0, NULL, 0, name);
}

static void create_tagged(const char *name, uint32_t tag, const lapse_attributes *attributes,
                          uint32_t *id) {
    *id = NO_SECTION;
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    *id = section_create(thread, row_with(thread, name, tag, attributes));
    thread_leave(thread);
}

static void create_section_with(const char *name, const lapse_attributes *attributes,
                                uint32_t *id) {
    create_tagged(name, KIND_SECTION, attributes, id);
}

static void create_range(const char *name, const lapse_attributes *attributes, uint32_t *id) {
    create_tagged(name, KIND_SECTION | TAG_RANGE, attributes, id);
}

static void push_region_with(const char *name, const lapse_attributes *attributes) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    span_begin(thread, row_with(thread, name, KIND_REGION, attributes), TOKEN_REGION, NULL);
    thread_leave(thread);
}

static void push_lap(int64_t iteration) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    sink_effort(&thread->sink, EFFORT_LAP);
    span_begin(thread, row_named(thread, LAPSE_LAP_NAME, KIND_LAP), TOKEN_REGION,
               &(uint64_t){(uint64_t)iteration});
    thread_leave(thread);
}

void lapse_tool_attach(const lapse_host *host, lapse_callbacks *callbacks) {
    recording_attach(host, callbacks);
    callbacks->flags = LAPSE_TOOL_THREAD_SAFE | LAPSE_TOOL_FINALIZE_LAST;
    callbacks->create_section_with = create_section_with;
    callbacks->push_region_with = push_region_with;
    callbacks->mark_with = mark_with;
    callbacks->create_range = create_range;
    callbacks->push_lap = push_lap;
    callbacks->define_category = define_category;
    callbacks->counter = counter;
    callbacks->thread_name = thread_name;
    callbacks->time_add = time_add;
    sink_attach(callbacks);
}
