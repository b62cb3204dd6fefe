#include "support/thread_table.h"

#include "support/call_stack.h"
#include "support/message.h"
#include "support/signal_lock.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* A thread that has been visited enters with a barrier of its own this many times, so that
     * frequent visits need no system call. */
    PATIENCE = 10000,
    SPINS_BEFORE_SLEEP = 2000,
    MOST_SLEEPS = 10000
};

_Static_assert(offsetof(struct thread_head, state) == CACHE_LINE, "the state begins a line");

struct thread_index thread_index;

static const struct thread_kind *kind;
static struct thread_head *first_record, *newest;
static struct signal_lock lock;
static pthread_key_t key;
static bool is_closed;

void threads_lock(void) {
    signal_lock_take(&lock);
}

void threads_unlock(void) {
    signal_lock_release(&lock);
}

void threads_unblock_after_lock(int signal_number) {
    sigdelset(&lock.signals_before, signal_number);
}

struct thread_head *threads_newest(void) {
    return newest;
}

static void add(struct thread_head *thread) {
    thread->newer = NULL;
    thread->older = newest;
    if (newest)
        newest->newer = thread;
    newest = thread;
    thread->exit_rounds = 0;
    if (thread == first_record)
        STORE(thread_index.first_address, thread_identity());
}

static void end_thread(void *record) {
    struct thread_head *thread = record;
    threads_notice_fork(false);
    /* Go round once more, so that other libraries' destructors can still end their regions. */
    if (!thread->exit_rounds++) {
        pthread_setspecific(key, thread);
        return;
    }
    threads_lock();
    if (thread->state & 1 && !is_closed && kind->recover)
        kind->recover(thread);
    STORE(thread->state, 0);
    if (thread == first_record)
        STORE(thread_index.first_address, 0);
    *(thread->newer ? &thread->newer->older : &newest) = thread->older;
    if (thread->older)
        thread->older->newer = thread->newer;
    handles_share(&thread->spare_slots);
    kind->end(thread);
    threads_unlock();
}

void threads_prepare(const struct thread_kind *given, struct thread_head *first) {
    int saved_errno = errno;
    threads_lock();
    if (!kind && pthread_key_create(&key, end_thread) == 0) {
        madvise(&thread_index, sizeof thread_index, MADV_WIPEONFORK);
        STORE(thread_index.is_current, true);
        first_record = first;
        STORE_RELEASE(kind, given);
    } else if (!kind) {
        message_once("the program has used up its thread keys, so nothing is recorded");
    }
    threads_unlock();
    errno = saved_errno;
}

void threads_notice_fork(bool is_certain) {
    if (!LOAD_ACQUIRE(kind) || (!is_certain && LOAD(thread_index.is_current)))
        return;
    int saved_errno = errno;
    signal_lock_break(&lock);
    threads_lock();
    /* Old kernels and emulators do not wipe. */
    madvise(&thread_index, sizeof thread_index, MADV_DONTNEED);
    STORE(thread_index.is_current, true);
    newest = NULL;
    handles_forked();
    struct thread_head *own = pthread_getspecific(key);
    if (kind->forked(own) && own) {
        own->is_visited = false;
        add(own);
    } else {
        pthread_setspecific(key, NULL);
    }
    threads_unlock();
    errno = saved_errno;
}

static struct thread_head *create(void) {
    int saved_errno = errno;
    threads_lock();
    /* A signal handler may have done it meanwhile. */
    struct thread_head *thread = pthread_getspecific(key);
    if (!thread && !is_closed && (thread = kind->create())) {
        pthread_setspecific(key, thread);
        STORE(thread->state, thread_identity());
        add(thread);
    }
    threads_unlock();
    errno = saved_errno;
    return thread;
}

bool thread_pause_briefly(unsigned *tries) {
    if (++*tries > SPINS_BEFORE_SLEEP) {
        int saved_errno = errno;
        /* Not nanosleep, at which a thread can be cancelled. */
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 50000}, NULL);
        errno = saved_errno;
    }
    return *tries < SPINS_BEFORE_SLEEP + MOST_SLEEPS;
}

static void wait_for_visitor(struct thread_head *thread) {
    for (unsigned tries = 0;;) {
        __atomic_store_n(&thread->state, thread_identity() + 1, __ATOMIC_SEQ_CST);
        if (!__atomic_load_n(&thread->is_visited, __ATOMIC_SEQ_CST))
            return;
        thread_leave(thread);
        while (LOAD(thread->is_visited))
            thread_pause_briefly(&tries);
    }
}

struct thread_head *thread_enter_slowly(bool creates) {
    threads_notice_fork(false);
    if (!LOAD_ACQUIRE(kind) || LOAD(is_closed) || signal_lock_is_mine(&lock))
        return NULL;
    struct thread_head *thread = pthread_getspecific(key);
    if (!thread && (!creates || !(thread = create())))
        return NULL;
    if (LOAD(thread->state) & 1) {
        if (call_stack_has_earlier_call()) {
            if (kind->interrupted)
                kind->interrupted();
            return NULL;
        }
        open_starts_repair(&thread->starts);
        if (kind->recover)
            kind->recover(thread);
    }
    wait_for_visitor(thread);
    STORE(thread->is_stuck, false);
    if (LOAD(is_closed)) {
        thread_leave(thread);
        return NULL;
    }
    uint32_t patience = LOAD(thread->patience);
    if (patience)
        __atomic_compare_exchange_n(&thread->patience, &patience, patience - 1, false,
                                    __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
    struct thread_head **entry = thread_cached_at(thread_identity());
    const struct thread_head *cached = LOAD_ACQUIRE(*entry);
    if (thread != first_record && cached != thread &&
        (!cached || thread_cached_at(LOAD(cached->state) & ~(uintptr_t)1) != entry))
        STORE_RELEASE(*entry, thread);
    return thread;
}

/* Afterwards this thread sees each other one's earlier stores, and they see its own. */
static void put_barrier_in_all_threads(void) {
    int saved_errno = errno;
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0 &&
        (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) != 0 ||
         syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0))
        /* Where a filter refuses the call: no store waits this long. */
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
    errno = saved_errno;
}

bool thread_visit(struct thread_head *thread) {
    if (LOAD(thread->state) >> 1 == thread_identity() >> 1)
        return !(LOAD(thread->state) & 1);
    __atomic_store_n(&thread->is_visited, true, __ATOMIC_SEQ_CST);
    if (!__atomic_exchange_n(&thread->patience, PATIENCE, __ATOMIC_SEQ_CST) || is_closed)
        put_barrier_in_all_threads();
    for (unsigned tries = 0; __atomic_load_n(&thread->state, __ATOMIC_SEQ_CST) & 1;) {
        if (LOAD(thread->is_stuck) || !thread_pause_briefly(&tries)) {
            STORE(thread->is_stuck, true);
            thread_end_visit(thread);
            return false;
        }
    }
    return true;
}

void thread_end_visit(struct thread_head *thread) {
    STORE_RELEASE(thread->is_visited, false);
}

void threads_close(void) {
    STORE(is_closed, true);
    EACH_THREAD (thread)
        STORE(thread->patience, PATIENCE);
}
