/* cpu_tool: samples every thread, and charges each sample to a function and a region. */
#include "cpu/pauses.h"
#include "cpu/program.h"
#include "cpu/sampler.h"
#include "cpu/tasks.h"
#include "recording/results.h"
#include "recording/tool.h"
#include "support/guard.h"
#include "support/options.h"

enum {
    /* Often at first, since programs start their threads and crash early. */
    FIRST_POLL_MS = 10,
    LONGEST_POLL_MS = 200
};

static unsigned poll_ms;

static void begin(void) {
    program_is_found();
    STORE(poll_ms, FIRST_POLL_MS);
}

static void thread_started(const struct thread *thread, struct thread_watch *watch) {
    struct guard guard;
    guard_enter(&guard);
    tasks_watch_own(thread, watch);
    guard_leave(&guard);
}

static void thread_ended(void) {
    struct guard guard;
    guard_enter(&guard);
    tasks_end_own(true);
    guard_leave(&guard);
}

static unsigned poll(void) {
    sampler_poll();
    unsigned ms = LOAD(poll_ms);
    STORE(poll_ms, ms < LONGEST_POLL_MS ? ms * 3 / 2 : ms);
    return ms;
}

static void catch_up(void) {
    sampler_catch_up(false);
}

static void disconnect(bool in_handler) {
    program_has_ended();
    if (!in_handler)
        sampler_catch_up(true);
}

const struct recorder_tool this_tool = {.name = "cpu_tool",
                                        .content = SPOOL_TIMER,
                                        .option_users = FOR_TIMER,
                                        .joins = program_may_have_threads,
                                        .wants_process = program_is_wanted,
                                        .begin = begin,
                                        .thread_started = thread_started,
                                        .thread_ended = thread_ended,
                                        .poll = poll,
                                        .set_paused = pauses_note,
                                        .reset = sampler_reset,
                                        .catch_up = catch_up,
                                        .report = results_report,
                                        .query = results_query,
                                        .disconnect = disconnect,
                                        .publish = results_publish_profile};

__attribute__((constructor)) static void at_load(void) {
    program_start();
}
