#include "recorder/process/life.h"

#include "format/identity.h"
#include "recorder/calls/spans.h"
#include "recorder/openmp/redirect.h"
#include "recorder/openmp/teams.h"
#include "recorder/process/background.h"
#include "recorder/process/last_touch.h"
#include "recorder/process/run_facts.h"
#include "recorder/process/threads.h"
#include "recorder/process/tools.h"
#include "recorder/store/chunks.h"
#include "recorder/store/facts.h"
#include "recorder/store/late_messages.h"
#include "recorder/store/lock.h"
#include "recorder/store/memory_spaces.h"
#include "recorder/store/names.h"
#include "recorder/store/records.h"
#include "recorder/store/spool_file.h"
#include "support/arena.h"
#include "support/call_stack.h"
#include "support/files.h"
#include "support/guard.h"
#include "support/message.h"
#include "support/options.h"
#include "support/origin.h"
#include "support/own_stack.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

enum {
    /* Below this, keeping the records costs less than making sure that no thread uses them. */
    LEAST_BYTES_TO_CONSUME = 4 << 20
};

/* Under the thread table's lock. */
static struct recorder_tools loaded_tools;
static const struct recorder_tool *event_carrier;
static bool has_options, links_liblapse, has_lapse_host, is_exiting;
static bool has_had_init, has_had_event, may_consume, is_paused;
static unsigned hosts;          /* inits, less finalizes */
static unsigned liblapse_hosts; /* those among them that liblapse will finalize, also at exit */
static struct identity identity;
static pid_t owner; /* of the state; a child that shares its memory has another pid */

static bool is_switched_off(void) {
    if (!has_options)
        options_load(origin()->directory);
    has_options = true;
    return options_switch_off();
}

static uint32_t contents_of_tools(void) {
    uint32_t contents = 0;
    EACH_TOOL_OF (tool, tools_on)
        contents |= 1U << tool->content;
    return contents;
}

static bool start_header(bool maps, struct clock_pair first_pair) {
    struct spool_header header = {
        .version = SPOOL_VERSION,
        .size = SPOOL_HEADER_PAGES * (uint32_t)getpagesize(),
        .content = (uint32_t)__builtin_ctz(contents_of_tools()),
        .contents = contents_of_tools(),
        .mapped = maps,
        .counter = clock_is_counter,
        .process = identity,
        .start_tick = first_pair.tick,
        .pair_ticks = clock_pair_cost(),
    };
    memcpy(header.magic, SPOOL_MAGIC, sizeof header.magic);
    return chunks_start(&header);
}

/* In a mapped spool this comes after the file's birth, which is how a reader tells the original
 * from a copy. */
static void date_header(struct clock_pair first_pair) {
    struct clock_pair anchor = clock_pair_with(CLOCK_REALTIME);
    spool_head->start_tick = spool_head->alive_tick = spool_head->epoch_tick = anchor.tick;
    spool_head->start_unix_ns = (int64_t)anchor.nanoseconds;
    spool_head->ns_per_tick = clock_ns_per_tick(first_pair);
    /* The wall time includes what the program did before its first call. */
    if (origin()->pid == identity.pid) {
        double lead = (double)ticks_between(origin()->monotonic_ns, first_pair.nanoseconds) /
                      spool_head->ns_per_tick;
        spool_head->epoch_tick = ticks_between((uint64_t)lead, first_pair.tick);
    }
}

static bool start_spool(void) {
    static char *directory;
    directory =
        directory ? directory : path_from(origin()->directory, option_text(OPTION_OUTPUT_DIR));
    if (!directory) {
        arena_say_exhausted();
        return false;
    }
    clock_choose();
    struct clock_pair first_pair = clock_pair_with(CLOCK_MONOTONIC);
    heartbeat_start(first_pair);
    filter_prepare();
    identity_find(&identity, directory);
    bool maps = option_is(OPTION_SPOOL, "map") ||
                (option_is(OPTION_SPOOL, "auto") && spool_folder_suits_mapping(directory));
    record_lock();
    bool started = start_header(maps, first_pair);
    if (started) {
        bool has_file = maps && spool_file_create(directory);
        date_header(first_pair);
        if (has_file)
            chunks_map();
        facts_inherit();
        STORE_RELEASE(spool_phase, SPOOL_LIVE);
        TELL_TOOLS(begin, ());
    }
    record_unlock();
    if (!started)
        return false;
    run_facts_note_start();
    background_start(maps ? NULL : directory);
    say_what_waits();
    SPOOL_SET(spool_head->slow_ticks, ticks_between(first_pair.tick, clock_now()));
    return true;
}

static void begin(void *unused) {
    (void)unused;
    threads_lock();
    EACH_TOOL_OF (tool, loaded_tools)
        if (tool->joins && tool->joins())
            tools_add(&tools_on, tool);
    if (spool_phase == SPOOL_NOT_BEGUN && *tools_on.items &&
        (is_switched_off() || !start_spool())) {
        STORE(spool_phase, SPOOL_ENDED);
        threads_close();
    }
    threads_unlock();
}

bool life_begin(void) {
    threads_notice_fork(false);
    if (LOAD_ACQUIRE(spool_phase) == SPOOL_NOT_BEGUN)
        own_stack_run(begin, NULL);
    return spool_is_live();
}

static struct thread_head *create_thread(void) {
    struct thread *thread = life_begin() ? thread_create() : NULL;
    if (!thread)
        return NULL;
    STORE(has_had_event, true);
    span_nest_under(thread, team_node());
    thread->watch = (struct thread_watch){0};
    TELL_TOOLS(thread_started, (thread, &thread->watch));
    thread->is_watching = thread->watch.word;
    /* Unlike any value, so that nothing which came meanwhile is missed. */
    thread->watched = UINT64_MAX;
    return &thread->head;
}

static bool start_afresh_in_child(struct thread_head *own) {
    struct guard guard;
    guard_enter(&guard);
    record_lock_break();
    owner = getpid();
    has_had_event = false;
    if (spool_phase == SPOOL_LIVE)
        spool_phase = SPOOL_NOT_BEGUN;
    threads_forget(spool_phase == SPOOL_ENDED ? NULL : (struct thread *)own);
    streams_forget();
    memory_forget();
    records_forget();
    chunks_forget();
    background_forget();
    last_touch_forget();
    last_touch_arm();
    guard_leave(&guard);
    return false;
}

static void before_fork(void) {
    threads_lock();
    record_lock();
}

static void after_fork(void) {
    record_unlock();
    threads_unlock();
}

static void after_fork_in_child(void) {
    threads_notice_fork(true);
    after_fork();
}

void life_loaded(const struct recorder_tool *tool) {
    static const struct thread_kind kind = {create_thread, thread_end, thread_interrupted,
                                            thread_recover, start_afresh_in_child};
    if (!owner) {
        owner = getpid();
        links_liblapse = dlsym(RTLD_DEFAULT, "lapse_finalize");
        dlerror();
        threads_prepare(&kind, &first_thread.head);
        pthread_atfork(before_fork, after_fork, after_fork_in_child);
        background_note_loader();
        last_touch_arm();
    }
    threads_lock();
    tools_add(&loaded_tools, tool);
    threads_unlock();
    redirect_team_calls();
}

bool life_attach(const lapse_host *host, bool is_first_version) {
    static bool has_first_version;
    if (!is_first_version)
        message_defer_to(host->claim_message);
    threads_lock();
    bool takes_events = !is_first_version || !has_first_version;
    has_first_version |= is_first_version;
    has_lapse_host = true;
    liblapse_hosts++;
    origin_defer_to(host);
    threads_unlock();
    return takes_events;
}

static void switch_on(const struct recorder_tool *tool) {
    threads_lock();
    bool is_off = is_switched_off();
    threads_unlock();
    if (is_off || (tool->connect && !tool->connect()))
        return;
    threads_lock();
    if (tools_add(&tools_on, tool) && spool_is_live()) {
        SPOOL_SET(spool_head->contents, contents_of_tools());
        if (tool->content == SPOOL_TRACE)
            threads_start_tracing();
        if (tool->begin)
            tool->begin();
        background_start(NULL);
    }
    threads_unlock();
}

void life_init(const struct recorder_tool *tool) {
    struct guard guard;
    guard_enter(&guard);
    threads_notice_fork(false);
    switch_on(tool);
    threads_lock();
    hosts++;
    has_had_init = true;
    if (spool_phase == SPOOL_ENDED && !is_switched_off())
        message_once("Lapse's tools were initialised again after their last finalize; later calls "
                     "are not recorded. Finalize once, at the end");
    threads_unlock();
    guard_leave(&guard);
}

bool life_claim_events(const struct recorder_tool *tool) {
    struct guard guard;
    guard_enter(&guard);
    threads_lock();
    event_carrier = event_carrier ? event_carrier : tool;
    bool is_carrier = event_carrier == tool;
    bool skips_init = !has_had_init;
    threads_unlock();
    /* A host that sends events with no init means them for all that it has loaded. */
    EACH_TOOL_OF (loaded, loaded_tools)
        if (skips_init && !loaded->connect)
            switch_on(loaded);
    guard_leave(&guard);
    return is_carrier;
}

void life_parse_arguments(int argc, char **argv) {
    struct guard guard;
    guard_enter(&guard);
    threads_lock();
    record_lock();
    is_switched_off();
    options_parse_arguments(argc, argv);
    record_unlock();
    threads_unlock();
    guard_leave(&guard);
}

/* A pause is no event, and begins no spool. A tool that will join may be gathering data already. */
void life_set_paused(bool pauses) {
    threads_notice_fork(false);
    STORE(is_paused, pauses);
    EACH_TOOL_OF (tool, loaded_tools)
        if (tool->joins && tool->set_paused)
            tool->set_paused(pauses);
    TELL_TOOLS(set_paused, (pauses));
}

bool life_is_paused(void) {
    return LOAD(is_paused);
}

void life_learn_rank(int32_t rank, int32_t ranks) {
    threads_lock();
    if (identity.ranks <= 1 && ranks > 1) {
        /* A forked child starts from the identity. */
        SPOOL_SET(spool_head->process.rank, identity.rank = rank);
        SPOOL_SET(spool_head->process.ranks, identity.ranks = ranks);
    }
    threads_unlock();
}

bool life_may_consume_records(void) {
    return may_consume;
}

/* Returns whether this call did it. */
static bool finish_spool(void) {
    threads_lock();
    bool finishes = spool_is_live();
    threads_close();
    if (finishes) {
        record_lock();
        mappings_guard();
        SPOOL_SET(spool_head->end_tick, clock_now());
        heartbeat();
        run_facts_note_end();
    }
    STORE_RELEASE(spool_phase, SPOOL_ENDED);
    if (finishes) {
        record_unlock();
        background_finish();
    }
    threads_unlock();
    say_what_waits();
    return finishes;
}

/* The timer comes last, since it may consume the records. */
static bool publish_results(void) {
    bool published = true;
    record_lock();
    spool_file_settle_name();
    record_unlock();
    if (spool_has(SPOOL_TRACE))
        filter_check_window();
    for (enum spool_content content = SPOOL_GPU; content >= SPOOL_TIMER; content--) {
        const struct recorder_tool *tool = tools_have(content);
        if (tool && content == SPOOL_TIMER && records_bytes() >= LEAST_BYTES_TO_CONSUME) {
            threads_lock();
            if ((may_consume = threads_release()))
                names_release();
            threads_unlock();
        }
        published &= !tool || tool->publish();
    }
    return published;
}

static bool is_wanted_by_tool(void) {
    bool is_wanted = false;
    EACH_TOOL_OF (tool, loaded_tools)
        is_wanted |= tool->wants_process && tool->wants_process();
    return is_wanted;
}

/* `is_at_once` is NULL but for _exit, which a handler may call whatever it has interrupted. */
static void end(void *is_at_once) {
    /* A process that ends cleanly with no event is part of its run, but a forked helper is not. */
    bool is_wanted =
        spool_is_live() || (has_had_init && origin()->pid == owner) || is_wanted_by_tool();
    /* No result can be made without malloc. */
    bool in_malloc = is_wanted && LOAD(spool_phase) != SPOOL_ENDED &&
                     (is_at_once ? call_stack_is_in_handler() : call_stack_is_in_malloc());
    if (is_wanted && !in_malloc)
        life_begin();
    if (spool_is_live())
        TELL_TOOLS(disconnect, (in_malloc));
    if (finish_spool()) {
        if (in_malloc && spool_file_path() && spool_head->process.rank == 0)
            message("the program ended in a signal handler that may have interrupted malloc, so no "
                    "result can be made. The spool is whole; read it with: lapse report '%s'",
                    spool_file_path());
        bool published = !in_malloc && publish_results();
        record_lock();
        spool_file_close(published);
        record_unlock();
    }
}

static bool is_owner(void) {
    threads_notice_fork(false);
    return owner == getpid();
}

void life_finalize(bool by_liblapse) {
    if (!is_owner())
        return;
    threads_lock();
    hosts -= hosts > 0;
    liblapse_hosts -= by_liblapse && liblapse_hosts;
    /* A program that links liblapse may make its first call after Kokkos has finalized. */
    bool is_last =
        (is_exiting && !liblapse_hosts) || (!hosts && (has_lapse_host || !links_liblapse));
    threads_unlock();
    if (is_last)
        own_stack_run(end, NULL);
}

void life_exit_at_once(void) {
    if (owner == getpid() && !LOAD(has_had_event) && is_wanted_by_tool())
        own_stack_run(end, &(bool){true});
}

/* After the program's destructors. liblapse's comes after those of every library that uses it. */
__attribute__((destructor)) static void at_exit(void) {
    if (!owner || !is_owner())
        return;
    threads_lock();
    is_exiting = true;
    bool is_last = !liblapse_hosts && spool_phase != SPOOL_ENDED;
    threads_unlock();
    if (is_last)
        own_stack_run(end, NULL);
}
