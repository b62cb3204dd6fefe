#include "cupti/session.h"

#include "cupti/activity.h"
#include "cupti/counters.h"
#include "cupti/driver.h"
#include "cupti/gpu_store.h"
#include "format/spool_format.h"
#include "support/guard.h"
#include "support/message.h"
#include "support/quiet_thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 10
};

static enum {
    UNTRIED,
    LIVE,
    ABANDONED, /* by CUPTI */
    OVER,
    FORKED
} state;

static bool has_launched;
static void (*stop_callbacks)(void);
/* Held over a flush, so that none is under way once the session has ended. */
static pthread_mutex_t flush_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t end_lock = PTHREAD_MUTEX_INITIALIZER;

static void after_fork_in_child(void) {
    state = FORKED;
}

void session_begin(void (*stop)(void)) {
    stop_callbacks = stop;
    pthread_atfork(NULL, NULL, after_fork_in_child);
    STORE_RELEASE(state, LIVE);
}

bool session_has_begun(void) {
    return LOAD(state) != UNTRIED && LOAD(state) != FORKED;
}

bool session_is_live(void) {
    return LOAD_ACQUIRE(state) == LIVE;
}

bool session_is_in_child(void) {
    return LOAD(state) == FORKED;
}

void session_flush(void) {
    if (!session_is_live())
        return;
    pthread_mutex_lock(&flush_lock);
    if (session_is_live())
        activity_flush();
    pthread_mutex_unlock(&flush_lock);
}

/* CUPTI hands over only full buffers by itself, so a job of few kernels that is killed, or hangs,
 * would show none. */
static void *flush_now_and_then(void *unused) {
    prctl(PR_SET_NAME, "lapse-gpu");
    while (sleep(SPOOL_FLUSH_SECONDS), session_is_live())
        session_flush();
    return unused;
}

/* Exit handlers run newest first. By the first launch CUDA has registered its own, so this one runs
 * while CUDA and CUPTI still work. */
static void on_first_launch(void) {
    struct guard guard;
    guard_enter(&guard);
    STORE(has_launched, true);
    atexit(session_end);
    pthread_t thread;
    if (quiet_thread_start(&thread, flush_now_and_then))
        pthread_detach(thread);
    else
        message("cannot start the thread that fetches GPU records: %m. A killed job may lose the "
                "latest. Raise `ulimit -u`");
    guard_leave(&guard);
}

void session_note_launch(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, on_first_launch);
}

static void *wait_for_gpu(void *unused) {
    driver_wait_for_all();
    return unused;
}

static void *leave_cupti(void *unused) {
    pthread_mutex_lock(&flush_lock);
    activity_stop();
    stop_callbacks();
    pthread_mutex_unlock(&flush_lock);
    return unused;
}

/* A kernel may never end, and a signal handler may call exit from inside CUDA. Neither may keep the
 * program from ending. */
static bool ends_in_time(void *(*step)(void *)) {
    pthread_t thread;
    if (!quiet_thread_start(&thread, step))
        return !step(NULL);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    if (pthread_timedjoin_np(thread, NULL, &deadline) == 0)
        return true;
    pthread_detach(thread);
    return false;
}

static void take_last_work(void) {
    bool is_idle = ends_in_time(wait_for_gpu);
    if (!is_idle)
        message("the GPU was still busy 10 s after the recording's end; its unfinished work has no "
                "time. Synchronise before the program ends");
    /* On this thread, since the range profiler belongs to those that launch. */
    counters_finish(is_idle);
    if (!ends_in_time(leave_cupti))
        message("CUPTI did not hand over its last records within 10 s, so they are missing. Do not "
                "call exit from a signal handler");
}

void session_end(void) {
    if (LOAD(state) == FORKED)
        return;
    struct guard guard;
    guard_enter(&guard);
    pthread_mutex_lock(&end_lock);
    __auto_type was = __atomic_exchange_n(&state, OVER, __ATOMIC_ACQ_REL);
    /* With no launch there was no exit handler, and CUPTI may already be gone. */
    if (was != OVER && LOAD(has_launched) && !gpu_store_is_held()) {
        if (was == LIVE)
            take_last_work();
        else
            counters_finish(false);
        gpu_store_count_missing();
    }
    pthread_mutex_unlock(&end_lock);
    guard_leave(&guard);
}

void session_abandon(const char *reason) {
    __typeof__(state) live = LIVE;
    __atomic_compare_exchange_n(&state, &live, ABANDONED, false, __ATOMIC_ACQ_REL,
                                __ATOMIC_RELAXED);
    message("later GPU work is not recorded: CUPTI stopped with \"%.200s\". Check the GPU with "
            "nvidia-smi",
            reason ? reason : "a fatal error");
}
