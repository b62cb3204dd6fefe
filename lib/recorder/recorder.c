/* The recorder's table, and the calls in it that are no more than a few lines. */
#include "recorder/recorder.h"

#include "recorder/calls/sections.h"
#include "recorder/calls/span_hooks.h"
#include "recorder/calls/spans.h"
#include "recorder/calls/values.h"
#include "recorder/process/background.h"
#include "recorder/process/life.h"
#include "recorder/process/threads.h"
#include "recorder/process/tools.h"
#include "recorder/store/facts.h"
#include "recorder/store/lock.h"
#include "recorder/store/names.h"
#include "recorder/store/records.h"
#include "recorder/store/snapshot.h"
#include "recorder/store/spool_file.h"
#include "support/message.h"
#include "support/own_stack.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void declare_metadata(const char *key, const char *value) {
    if (life_begin())
        fact_set(RECORD_METADATA, 0, key, 0, value);
}

static void define_category(uint32_t category, const char *name, uint32_t argb) {
    if (life_begin())
        fact_set(RECORD_CATEGORY, category, NULL, argb, name);
}

static struct thread_place place_of(bool has_sections, bool below_span, bool watches) {
    struct thread *thread = thread_enter();
    if (!thread)
        return (struct thread_place){0};
    struct thread_place place = {thread->id, thread->top->figures.common.subject, 0};
    if (has_sections)
        place.sections = sections_node(thread, below_span ? place.node : 0, watches);
    thread_exit_hook(thread);
    return place;
}

static struct thread_place place(void) {
    return place_of(false, false, false);
}

static struct thread_place place_with_sections(bool below_span, bool watches) {
    return place_of(true, below_span, watches);
}

static void thread_name(const char *name) {
    uint32_t thread = place().thread;
    if (thread)
        fact_set(RECORD_THREAD_NAME, thread, NULL, 0, name);
}

/* The thread goes on meanwhile, but its nodes last, and their ids never change. */
__attribute__((no_sanitize("thread"))) static struct thread_glance
glance(const struct thread *thread) {
    const struct node_tally *top = *(struct node_tally *const volatile *)&thread->top;
    return (struct thread_glance){top->figures.common.subject,
                                  top->figures.token == TOKEN_SOURCE ? thread->caller : 0};
}

static void start_over(void *unused) {
    (void)unused;
    threads_lock();
    threads_start_over();
    threads_unlock();
    TELL_TOOLS(reset, ());
}

/* A timeline loses nothing at a reset. It shows where the new epoch begins. */
static void reset(void) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    value_mark_reset(thread);
    thread_exit_hook(thread);
    own_stack_run(start_over, NULL);
}

static const struct spool_header *live_header(void) {
    threads_notice_fork(false);
    return spool_is_live() ? spool_head : NULL;
}

struct query {
    const char *name;
    lapse_figures *figures;
    bool is_found;
};

static void read_records(void *context) {
    struct query *query = context;
    if (!query->name)
        TELL_TOOLS(catch_up, ());
    for (enum spool_content content = SPOOL_TIMER; content <= SPOOL_GPU; content++) {
        const struct recorder_tool *tool = tools_have(content);
        if (tool && !query->name && tool->report)
            tool->report();
        if (tool && query->name && tool->query && !query->is_found)
            query->is_found = tool->query(query->name, query->figures);
    }
}

/* Prints the tables so far, or, given a name, looks it up. */
static bool read_so_far(const char *name, lapse_figures *figures) {
    struct query query = {name, figures, false};
    if (live_header() && place().thread)
        own_stack_run(read_records, &query);
    return query.is_found;
}

static void report(void) {
    read_so_far(NULL, NULL);
}

static const struct spool_header *header(void) {
    return spool_head;
}

static uint64_t now(void) {
    return clock_now();
}

static void note_alive(void) {
    SPOOL_SET(spool_head->alive_tick, clock_now());
}

static const struct spool_name *name_of(const char *text, enum name_kind kind) {
    return name_intern(&(struct name_key){.text = text, .kind = kind});
}

static uint32_t node_of(uint32_t parent, const struct spool_name *name) {
    return name ? node_intern(parent, &name) : 0;
}

static FILE *open_records(bool consumes) {
    /* In mid-run, what is open counts up to now. */
    if (spool_is_live())
        heartbeat();
    return snapshot_open(consumes && life_may_consume_records());
}

/* Through the descriptor, since the folder may have been moved or removed meanwhile. */
static FILE *open_file(void) {
    record_lock();
    int fd = spool_file_descriptor();
    struct spool_header found = {0};
    if (fd >= 0 && (pread(fd, &found, sizeof found, 0) != sizeof found ||
                    found.start_tick != spool_head->start_tick)) {
        fd = -1;
        errno = ESTALE;
    }
    fd = fd < 0 ? fd : fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    record_unlock();
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    if (!file && fd >= 0)
        close(fd);
    return file;
}

static const struct recorder this_copy = {
    .hooks = {.size = sizeof(lapse_callbacks),
              .flags = LAPSE_TOOL_THREAD_SAFE | LAPSE_TOOL_FINALIZE_LAST | LAPSE_TOOL_INNERMOST,
              .begin_parallel_for = kernel_begin_for,
              .end_parallel_for = kernel_end,
              .begin_parallel_reduce = kernel_begin_reduce,
              .end_parallel_reduce = kernel_end,
              .begin_parallel_scan = kernel_begin_scan,
              .end_parallel_scan = kernel_end,
              .push_profile_region = region_push,
              .pop_profile_region = region_pop,
              .allocate_data = value_allocate,
              .deallocate_data = value_deallocate,
              .create_profile_section = section_create,
              .start_profile_section = section_start,
              .stop_profile_section = section_stop,
              .destroy_profile_section = section_destroy,
              .profile_event = value_mark,
              .begin_deep_copy = copy_begin,
              .end_deep_copy = copy_end,
              .begin_fence = fence_begin,
              .end_fence = kernel_end,
              .dual_view_sync = value_dual_view_sync,
              .dual_view_modify = value_dual_view_modify,
              .declare_metadata = declare_metadata,
              .provide_tool_programming_interface = kernel_take_fence,
              .request_tool_settings = kernel_request_settings,
              .create_section_with = section_create_with,
              .push_region_with = region_push_with,
              .mark_with = value_mark_with,
              .create_range = range_create,
              .push_lap = region_push_lap,
              .define_category = define_category,
              .counter = value_counter,
              .thread_name = thread_name,
              .time_add = value_time_add,
              .report = report,
              .reset = reset,
              .query = read_so_far,
              .push_scope = scope_push,
              .push_scope_with = scope_push_with,
              .pop_scope = scope_pop,
              .set_paused = life_set_paused},
    .loaded = life_loaded,
    .attach = life_attach,
    .init = life_init,
    .parse_arguments = life_parse_arguments,
    .finalize = life_finalize,
    .exit_at_once = life_exit_at_once,
    .claim_events = life_claim_events,
    .option_number = option_number,
    .claim_message = message_claim,
    .begin = life_begin,
    .live_header = live_header,
    .now = now,
    .start_monotonic_ns = heartbeat_start_ns,
    .note_alive = note_alive,
    .is_paused = life_is_paused,
    .learn_rank = life_learn_rank,
    .name = name_of,
    .node = node_of,
    .begin_span = source_begin_span,
    .end_span = source_end_span,
    .place = place,
    .place_with_sections = place_with_sections,
    .glance = glance,
    .find_teams = background_find_teams,
    .add_record = records_add,
    .mirror = &spool_mirror,
    .count_dropped = spool_count_dropped,
    .stream_room = stream_of_source_room,
    .open_records = open_records,
    .open_file = open_file,
    .header = header,
    .spool_path = spool_file_path,
};

/* The loader makes a unique symbol one for the whole process, however each library was opened. The
 * version is in its name, as the table is no stable interface. */
__asm__(".pushsection .bss\n"
        ".globl " RECORDER_SYMBOL "\n"
        ".type " RECORDER_SYMBOL ", %gnu_unique_object\n"
        ".size " RECORDER_SYMBOL ", 8\n"
        ".balign 8\n" RECORDER_SYMBOL ": .zero 8\n"
        ".popsection");
extern __attribute__((visibility("default")))
const struct recorder *live_copy __asm__(RECORDER_SYMBOL);

/* The first call comes from a library's constructor, and those run one at a time. */
const struct recorder *recorder_of_process(void) {
    if (!live_copy)
        live_copy = &this_copy;
    else if (live_copy != &this_copy)
        message_defer_to(live_copy->claim_message);
    return live_copy;
}
