#include "mpi/state.h"

#include "mpi/abi.h"
#include "mpi/recorder_loader.h"
#include "support/clock.h"
#include "support/guard.h"
#include "support/numbers.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    FIRST_WAITS = 2,
    MOST_WAITS = 2048,
};

struct mpi_state mpi = {.lock = PTHREAD_MUTEX_INITIALIZER};
__thread struct mpi_thread *own_thread;

static struct mpi_thread *threads; /* a list that only grows, at its head */
static struct channel {
    struct spool_mpi_channel record;
    struct channel *next;
} * channels; /* likewise */
static int live_threads;
/* MPI's own, Lapse's, and the pools of libraries. */
static int threads_at_init;

static int count_threads(void) {
    struct stat status;
    return stat("/proc/self/task", &status) == 0 ? (int)status.st_nlink - 2 : 0;
}

/* The heartbeat tells a rank that waits from one that is stopped. */
static unsigned beat(void) {
    if (!LOAD_ACQUIRE(mpi.is_recording))
        return MPI_HEARTBEAT_MS;
    int at_init = LOAD(threads_at_init);
    int others = at_init ? count_threads() - at_init - (LOAD(live_threads) - 1) : 0;
    SET(mpi.process->other_threads, others > 0 ? (uint32_t)others : 0);
    mpi.recorder->note_alive();
    return MPI_HEARTBEAT_MS;
}

/* A forked child is no rank, and has none of these records. The recorder's `begin` tells of one
 * that ran no fork handlers. */
static void stop_in_child(void) {
    STORE(mpi.is_recording, false);
    own_thread = NULL;
}

static void end_thread(void) {
    struct mpi_thread *thread = own_thread;
    if (!thread)
        return;
    own_thread = NULL;
    __atomic_fetch_sub(&live_threads, 1, __ATOMIC_RELAXED);
    SET(thread->record->state, MPI_STATE_ENDED);
    STORE_RELEASE(thread->is_vacant, true);
}

static void reset(void) {
    if (!LOAD_ACQUIRE(mpi.is_recording))
        return;
    if (LOAD(mpi.process->start_tick))
        SET(mpi.process->start_tick, mpi.recorder->now());
    for (struct mpi_thread *thread = LOAD_ACQUIRE(threads); thread; thread = thread->next) {
        struct spool_mpi_thread *record = LOAD_ACQUIRE(thread->record);
        SET(record->ticks, 0);
        SET(record->polling_ticks, 0);
        SET(record->moved_bytes, 0);
    }
    for (struct channel *channel = LOAD_ACQUIRE(channels); channel; channel = channel->next)
        SET(channel->record.bytes, 0);
    SET(mpi.pauses->ticks, 0);
}

static void set_paused(bool is_paused) {
    if (!LOAD_ACQUIRE(mpi.is_recording) ||
        __atomic_exchange_n(&mpi.is_paused, is_paused, __ATOMIC_RELAXED) == is_paused ||
        LOAD(mpi.process->finalize_tick))
        return;
    uint64_t now = mpi.recorder->now();
    uint64_t start = LOAD(mpi.process->start_tick);
    uint64_t since = LOAD(mpi.pauses->since);
    SET(mpi.pauses->since, is_paused ? now : 0);
    if (start && since)
        SET(mpi.pauses->ticks, LOAD(mpi.pauses->ticks) + ticks_between(larger(start, since), now));
}

static const struct recorder_tool tool = {
    .name = "mpi_tool",
    .content = SPOOL_TIMER,
    .begin = stop_in_child,
    .thread_ended = end_thread,
    .poll = beat,
    .set_paused = set_paused,
    .reset = reset,
};

static void start_recording(void) {
    if (!(mpi.recorder = load_recorder()))
        return;
    mpi.recorder->init(&tool);
    if (!mpi.recorder->begin())
        return;
    mpi.mirror = mpi.recorder->mirror;
    struct spool_mpi_process process = {0};
    mpi.process = mpi.recorder->add_record(RECORD_MPI_PROCESS, &process, sizeof process, false);
    struct spool_mpi_pauses pauses = {0};
    mpi.pauses = mpi.recorder->add_record(RECORD_MPI_PAUSES, &pauses, sizeof pauses, false);
    pthread_atfork(NULL, NULL, stop_in_child);
    STORE_RELEASE(mpi.is_recording, mpi.process && mpi.pauses);
    set_paused(mpi.recorder->is_paused());
}

static bool add_thread_record(struct mpi_thread *thread, uint32_t capacity) {
    struct spool_mpi_thread *old = thread->record;
    size_t size = sizeof *old + capacity * sizeof *old->waits;
    struct spool_mpi_thread *body = calloc(1, size);
    if (!body)
        return false;
    body->since = mpi.recorder->now();
    body->is_initial = old && old->is_initial;
    struct spool_mpi_thread *record = mpi.recorder->add_record(RECORD_MPI_THREAD, body, size, true);
    free(body);
    if (!record)
        return false;
    if (old) {
        SET(record->ticks, old->ticks);
        SET(record->polling_ticks, old->polling_ticks);
        SET(record->moved_bytes, old->moved_bytes);
        SET(old->state, MPI_STATE_REPLACED);
    }
    STORE_RELEASE(thread->record, record);
    thread->wait_capacity = capacity;
    return true;
}

void state_make_room_for_waits(struct mpi_thread *thread, uint32_t count) {
    uint32_t capacity = thread->wait_capacity;
    while (capacity < count && capacity < MOST_WAITS)
        capacity *= 4;
    if (capacity > thread->wait_capacity)
        add_thread_record(thread, capacity);
}

static struct mpi_thread *vacant_or_new_thread(void) {
    struct mpi_thread *thread = LOAD_ACQUIRE(threads);
    for (; thread; thread = thread->next) {
        if (__atomic_exchange_n(&thread->is_vacant, false, __ATOMIC_ACQUIRE)) {
            thread->frame = 0;
            SET(thread->record->state, MPI_STATE_OUTSIDE);
            return thread;
        }
    }
    thread = calloc(1, sizeof *thread);
    if (!thread || !add_thread_record(thread, FIRST_WAITS)) {
        free(thread);
        return NULL;
    }
    while (!__atomic_compare_exchange_n(&threads, &thread->next, thread, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
        ;
    return thread;
}

struct mpi_thread *state_add_thread(void) {
    static bool has_started;
    /* No lock is held, as starting calls the loader. A call that races with it is passed on. */
    bool starts = !LOAD(has_started) && !__atomic_exchange_n(&has_started, true, __ATOMIC_RELAXED);
    if (!starts && !LOAD_ACQUIRE(mpi.is_recording))
        return NULL;
    struct guard guard;
    guard_enter(&guard);
    if (starts)
        start_recording();
    if (LOAD_ACQUIRE(mpi.is_recording) && (own_thread = vacant_or_new_thread()))
        __atomic_fetch_add(&live_threads, 1, __ATOMIC_RELAXED);
    guard_leave(&guard);
    return own_thread;
}

void state_note_init(struct mpi_thread *thread, void *scope, uint64_t tick) {
    if (mpi.process->size)
        return;
    SET(thread->record->is_initial, true);
    SET(mpi.process->start_tick, tick);
    int rank = 0;
    int size = 0;
    int level = 0;
    bool is_known = abi_detect(scope) && abi.comm_rank(abi.world, &rank) == 0 &&
                    abi.comm_size(abi.world, &size) == 0 && abi.query_thread(&level) == 0;
    dlerror();
    if (!is_known)
        return;
    mpi.is_threaded = level == abi.thread_multiple;
    if (mpi.is_threaded) {
        state_set_flag(MPI_THREADS_MAY_CALL);
        STORE(threads_at_init, count_threads());
    }
    SET(mpi.process->rank, rank);
    SET(mpi.process->size, size);
    mpi.recorder->learn_rank(rank, size);
    STORE_RELEASE(mpi.is_described, true);
}

struct spool_mpi_channel *state_add_channel(struct spool_mpi_channel body) {
    struct channel *added = mpi.recorder->add_record(
        RECORD_MPI_CHANNEL, &(struct channel){body, NULL}, sizeof *added, false);
    while (added && !__atomic_compare_exchange_n(&channels, &added->next, added, false,
                                                 __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        ;
    return added ? &added->record : NULL;
}

void state_set_flag(enum mpi_process_flag flag) {
    if (LOAD(mpi.process->flags) & flag)
        return;
    state_lock();
    SET(mpi.process->flags, mpi.process->flags | flag);
    state_unlock();
}
