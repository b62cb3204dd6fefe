#include "calls/recording.h"

#include "calls/sections.h"
#include "recorder/store/arena.h"
#include "recorder/store/facts.h"
#include "recorder/store/memory_spaces.h"
#include "recorder/store/spool_file.h"
#include "recorder/store/spool_writer.h"
#include "support/guard.h"
#include "support/message.h"
#include "support/options.h"
#include "support/origin.h"
#include "support/tool_list.h"

#include <dlfcn.h>

static enum {
    WAITING,
    RECORDING,
    ENDED,
    IDLE /* it never began, and will not */
} state;

static bool has_options, links_liblapse, has_lapse_host, awaits_liblapse, is_exiting;
static unsigned hosts;

static void before_fork(void) {
    sections_lock_all();
    record_lock();
}

static void after_fork(void) {
    record_unlock();
    sections_unlock_all();
}

static void after_fork_in_child(void) {
    struct guard guard;
    guard_enter(&guard);
    if (state == RECORDING) {
        state = WAITING;
        threads_forget();
        memory_forget();
        spool_forget();
    }
    if (sink.connect && hosts)
        state = IDLE;
    guard_leave(&guard);
    after_fork();
}

__attribute__((constructor)) static void at_load(void) {
    links_liblapse = dlsym(RTLD_DEFAULT, "lapse_finalize");
    dlerror();
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

static void load_options(void) {
    if (!has_options)
        options_load(origin()->directory);
    has_options = true;
}

static bool is_switched_off(void) {
    load_options();
    return options_switch_off();
}

static bool connect_sink(void) {
    struct guard guard;
    guard_enter(&guard);
    bool is_connected = !is_switched_off() && sink.connect();
    guard_leave(&guard);
    return is_connected;
}

void recording_init(int position) {
    bool is_idle = sink.connect && !connect_sink();
    record_lock();
    if (is_idle && state == WAITING)
        STORE(state, IDLE);
    hosts++;
    bool is_alone = !has_lapse_host && position == 0;
    if (state == ENDED)
        message_once("Lapse's tools were initialised again after their last finalize; later calls "
                     "are not recorded. Finalize once, at the end");
    record_unlock();
    if (is_alone)
        tool_list_warn_if_ignored();
}

void recording_parse_arguments(int argc, char **argv) {
    struct guard guard;
    guard_enter(&guard);
    record_lock();
    load_options();
    options_parse_arguments(argc, argv);
    record_unlock();
    guard_leave(&guard);
}

bool recording_begin(void) {
    if (state == WAITING) {
        struct guard guard;
        guard_enter(&guard);
        if (is_switched_off()) {
            STORE(state, IDLE);
        } else {
            sink_prepare();
            spool_start(sink.content);
            facts_inherit();
            STORE(state, RECORDING);
        }
        guard_leave(&guard);
    }
    return state == RECORDING;
}

bool recording_has_begun(void) {
    return LOAD(state) != WAITING;
}

bool recording_is_over(void) {
    return LOAD(state) >= ENDED;
}

static void end(void) {
    struct guard guard;
    guard_enter(&guard);
    if (sink.disconnect && LOAD(state) == RECORDING)
        sink.disconnect();
    record_lock();
    bool publishes = state == RECORDING;
    STORE(state, ENDED);
    if (publishes)
        spool_finish();
    record_unlock();
    if (publishes) {
        bool published = sink_publish();
        record_lock();
        spool_file_close(published);
        record_unlock();
    }
    guard_leave(&guard);
}

void recording_finalize(void) {
    record_lock();
    hosts -= hosts > 0;
    /* A program that links liblapse may make its first call after Kokkos has finalized. */
    bool is_last = is_exiting || (!hosts && (has_lapse_host || !links_liblapse));
    record_unlock();
    if (is_last)
        end();
}

static void finalize_for_liblapse(void) {
    STORE(awaits_liblapse, false);
    recording_finalize();
}

void recording_attach(const lapse_host *host, lapse_callbacks *callbacks) {
    message_defer_to(host->claim_message);
    callbacks->finalize_library = finalize_for_liblapse;
    record_lock();
    has_lapse_host = true;
    STORE(awaits_liblapse, true);
    origin_defer_to(host);
    record_unlock();
}

/* After the program's destructors. liblapse's comes after those of every library that uses it. */
__attribute__((destructor)) static void at_exit(void) {
    record_lock();
    is_exiting = true;
    record_unlock();
    if (!LOAD(awaits_liblapse))
        end();
}
