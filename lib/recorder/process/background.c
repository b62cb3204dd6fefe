#include "recorder/process/background.h"

#include "recorder/calls/time_series.h"
#include "recorder/openmp/redirect.h"
#include "recorder/process/tools.h"
#include "recorder/store/chunks.h"
#include "recorder/store/flush.h"
#include "recorder/store/heartbeat.h"
#include "recorder/store/lock.h"
#include "recorder/store/spool_file.h"
#include "support/guard.h"
#include "support/kernel.h"
#include "support/message.h"
#include "support/numbers.h"
#include "support/quiet_thread.h"
#include "support/thread_table.h"

#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    MS = 1000000,
    SHORTEST_INTERVAL_MS = SPOOL_FLUSH_SECONDS * 1000,
    /* Of all ranks together. Writes of ranks that have fallen quiet can come to as many again. */
    JOB_WRITES_PER_SECOND = 1000,
    /* How long the program waits for the spool's creation, so that a fault is said at once. */
    CREATION_WAIT_MS = 100
};

enum stage {
    STOPPED,
    STARTING,
    RUNNING,
    STOPPING
};

static struct background {
    pthread_t thread;
    uint32_t stage; /* a futex */
    const char *directory;
    bool has_tried_file;
    unsigned known_threads;
    /* Times are those of CLOCK_MONOTONIC. */
    uint64_t interval, flush_due, look_due, quiet_flush_allowed, changed_at;
    uint64_t fingerprint;
    bool is_behind;
    bool has_new_code, is_in_loader;
    uint64_t polls_due[MOST_TOOLS];
} background;

static pthread_key_t loader_key;
static bool has_loader_key;

static uint64_t now_ns(void) {
    return clock_nanoseconds(CLOCK_MONOTONIC);
}

static void announce(uint32_t from, enum stage stage) {
    __atomic_compare_exchange_n(&background.stage, &from, stage, false, __ATOMIC_RELEASE,
                                __ATOMIC_RELAXED);
    futex_wake(&background.stage);
}

/* In [0, 1): this rank's turn. Neighbours are far apart, and rank 0 comes first. */
static double phase(void) {
    return (double)((uint32_t)spool_head->process.rank * 0x9e3779b9U) * 0x1p-32;
}

static uint64_t interval_for(unsigned writes) {
    uint64_t ms =
        (uint64_t)spool_head->process.ranks * (writes ? writes : 1) * 1000 / JOB_WRITES_PER_SECOND;
    return (ms > SHORTEST_INTERVAL_MS ? ms : SHORTEST_INTERVAL_MS) * MS;
}

static void write_spool(uint64_t now) {
    SPOOL_SET(spool_head->flush_ms, (uint32_t)(background.interval / MS));
    background.fingerprint = background.look_due ? flush_fingerprint() : 0;
    background.is_behind = false;
    heartbeat();
    background.interval = interval_for(flush_all());
    /* A small job writes sooner at first, since programs that crash often do so early. */
    uint64_t age = (uint64_t)((double)(clock_now() - spool_head->start_tick) * spool_ns_per_tick());
    uint64_t early = age + (50 + (uint64_t)spool_head->process.ranks) * MS;
    background.flush_due = now + (early < background.interval ? early : background.interval);
}

/* A large job writes seldom, but one that hangs should show that soon. So a rank that has fallen
 * quiet writes out of turn, at most once in an interval. */
static void write_if_quiet(uint64_t now) {
    uint64_t fingerprint = flush_fingerprint();
    uint64_t cost = now_ns() - now;
    background.look_due = now + (100 * cost > 1000 * MS ? 100 * cost : 1000 * MS);
    if (fingerprint != background.fingerprint) {
        background.fingerprint = fingerprint;
        background.changed_at = now;
        background.is_behind = true;
    }
    uint64_t patience = SHORTEST_INTERVAL_MS * (uint64_t)MS +
                        (uint64_t)(phase() * (double)background.interval / 10);
    if (background.is_behind && now - background.changed_at >= patience &&
        now >= background.quiet_flush_allowed) {
        background.quiet_flush_allowed = now + background.interval;
        write_spool(now);
    }
}

static void create_spool(void) {
    background.has_tried_file = true;
    background.interval = interval_for(1);
    if (!spool_file_create(background.directory))
        return;
    uint64_t now = now_ns();
    write_spool(now);
    if (background.interval > SHORTEST_INTERVAL_MS * (uint64_t)MS) {
        background.look_due = now;
        background.flush_due = now + (uint64_t)((0.5 + phase()) * (double)background.interval);
    }
}

/* These two return when they are next due. */
static uint64_t keep_spool(uint64_t now) {
    if (!background.directory) {
        /* MPI_Init, for one, installs a handler of its own once the spool has begun. */
        record_lock_for_free();
        mappings_guard();
        record_unlock();
        if (now >= background.flush_due) {
            heartbeat();
            background.flush_due = now + SHORTEST_INTERVAL_MS * (uint64_t)MS;
        }
        return background.flush_due;
    }
    if (now >= background.flush_due)
        write_spool(now);
    else if (LOAD(chunks.backlog) >= BACKLOG_TO_WRITE)
        flush_backlog();
    if (background.look_due && now >= background.look_due)
        write_if_quiet(now);
    return background.look_due ? smaller(background.look_due, background.flush_due)
                               : background.flush_due;
}

static uint64_t poll_tools(uint64_t now) {
    uint64_t next = UINT64_MAX;
    uint64_t *due = background.polls_due;
    EACH_TOOL_OF (tool, tools_on) {
        if (tool->poll && now >= *due)
            *due = now + tool->poll() * (uint64_t)MS;
        next = tool->poll ? smaller(next, *due) : next;
        due++;
    }
    return next;
}

void background_find_teams(void) {
    background.has_new_code = true;
}

/* The loader may be busy for ever, as when a library's constructor calls exit. So meanwhile the
 * thread can be given up, and then this returns false. */
static bool find_teams(void) {
    background.has_new_code = false;
    STORE_RELEASE(background.is_in_loader, true);
    redirect_team_calls();
    return __atomic_exchange_n(&background.is_in_loader, false, __ATOMIC_ACQ_REL);
}

static void *run(void *unused) {
    prctl(PR_SET_NAME, "lapse");
    struct guard guard;
    guard_enter(&guard);
    bool is_private = quiet_thread_take_descriptors();
    if (background.directory)
        spool_file_keep_private(is_private);
    if (background.directory && !background.has_tried_file)
        create_spool();
    announce(STARTING, RUNNING);
    for (uint32_t wakings;
         wakings = LOAD_ACQUIRE(chunks.wakings), LOAD_ACQUIRE(background.stage) == RUNNING;) {
        uint64_t due = poll_tools(now_ns());
        /* A sample would hide from write_if_quiet that the rank has fallen quiet. */
        due = smaller(due, now_ns() + time_series_sample_process(background.look_due));
        due = smaller(due, keep_spool(now_ns()));
        if (background.has_new_code && !find_teams())
            return unused;
        futex_wait(&chunks.wakings, wakings, ticks_between(now_ns(), due));
    }
    if (background.directory && spool_is_live())
        write_spool(now_ns());
    else if (background.directory)
        flush_for_last_time();
    announce(STOPPING, STOPPED);
    return unused;
}

/* False if the thread was given up, with its last flush undone. */
static bool stop(bool may_give_up) {
    STORE_RELEASE(background.stage, STOPPING);
    chunks_wake_flusher();
    for (; LOAD_ACQUIRE(background.stage) == STOPPING; futex_wait(&background.stage, STOPPING, MS))
        if (may_give_up && __atomic_exchange_n(&background.is_in_loader, false, __ATOMIC_ACQ_REL))
            return false;
    return true;
}

static bool is_needed(void) {
    bool polls = false;
    EACH_TOOL_OF (tool, tools_on)
        polls |= tool->poll != NULL;
    return spool_is_live() && (background.directory || polls);
}

void background_start(const char *directory) {
    if (directory)
        background.directory = directory;
    if (LOAD(background.stage) != STOPPED || !background.known_threads || !is_needed())
        return;
    int saved_errno = errno;
    time_series_prepare_process();
    STORE(background.stage, STARTING);
    if (!quiet_thread_start(&background.thread, run)) {
        message_once("cannot start Lapse's thread: %m. A killed job may lose its data. Raise "
                     "`ulimit -u`, or set LAPSE_OUTPUT_DIR to a local disk");
        STORE(background.stage, STOPPED);
    } else if (background.directory && !spool_file_path()) {
        futex_wait(&background.stage, STARTING, CREATION_WAIT_MS * MS);
    }
    errno = saved_errno;
}

void background_thread_started(void) {
    background.known_threads++;
    background_start(NULL);
}

void background_thread_ended(void) {
    if (--background.known_threads || LOAD(background.stage) == STOPPED)
        return;
    struct guard guard;
    guard_enter(&guard);
    stop(false);
    pthread_join(background.thread, NULL);
    if (background.directory)
        spool_file_keep_private(false);
    guard_leave(&guard);
}

static void end_loader(void *unused) {
    (void)unused;
    threads_lock();
    background_thread_ended();
    threads_unlock();
}

void background_note_loader(void) {
    has_loader_key = has_loader_key || pthread_key_create(&loader_key, end_loader) == 0;
    background.known_threads += has_loader_key && pthread_setspecific(loader_key, &background) == 0;
}

void background_finish(void) {
    bool is_written = false;
    if (LOAD(background.stage) != STOPPED) {
        int fd = chunks.event_bytes ? spool_file_borrow() : -1;
        /* Joining could call free. */
        pthread_detach(background.thread);
        is_written = stop(true);
        STORE(background.stage, STOPPED);
        spool_file_keep_private(false);
        spool_file_adopt(fd);
    }
    if (background.directory && !is_written) {
        if (!background.has_tried_file)
            spool_file_create(background.directory);
        flush_for_last_time();
    }
}

void background_forget(void) {
    background = (struct background){0};
    background_note_loader();
}
