#include "dispatch/lock.h"

#include "support/files.h"
#include "support/kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

_Alignas(CACHE_LINE) struct lock host_lock;
struct thread_offsets thread_offsets;

void hold_prepare(void) {
    threads_notice_fork(false);
    struct _pthread_cleanup_buffer probe;
    on_jump_begin(&probe, free, NULL);
    void *const *word = (void *const *)pthread_self();
    while (LOAD(*word) != &probe)
        word++;
    on_jump_end(&probe, false);
    STORE(thread_offsets.on_jump, (uintptr_t)word - thread_identity());
    STORE(thread_offsets.error_number, (uintptr_t)&errno - thread_identity());
}

static bool try_take(struct lock *lock) {
    uintptr_t none = 0;
    return __atomic_compare_exchange_n(&lock->owner, &none, thread_identity(), false,
                                       __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

/* The kernel shows which futex a thread sleeps on, and a glibc mutex holds its owner's id. */
static bool owner_waits_for_me(const struct lock *lock) {
    clockid_t clock = LOAD(lock->owner_clock);
    char path[64];
    char call[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/syscall", clock ? ~(clock >> 3) : getpid());
    char *rest = NULL;
    if (file_read_start(path, call, sizeof call) <= 0 || strtol(call, &rest, 10) != SYS_futex)
        return false;
    pthread_mutex_t mutex;
    struct iovec to = {&mutex, sizeof mutex};
    struct iovec from = {(void *)strtoull(rest, NULL, 16), sizeof mutex};
    return syscall(SYS_process_vm_readv, getpid(), &to, 1UL, &from, 1UL, 0UL) == sizeof mutex &&
           mutex.__data.__owner == own_tid() && clock == LOAD(lock->owner_clock);
}

bool lock_take(struct lock *lock) {
    bool is_suspect = LOAD(lock->last_borrower) == thread_identity();
    /* Whoever wakes marks the lock again, so that its own release wakes the next. */
    for (bool taken = try_take(lock); !taken;) {
        __atomic_store_n(&lock->contended, 1, __ATOMIC_SEQ_CST);
        if ((taken = try_take(lock)))
            continue;
        bool borrows = is_suspect && owner_waits_for_me(lock);
        if (is_suspect)
            STORE(lock->last_borrower, borrows ? thread_identity() : 0);
        if (borrows)
            return false;
        is_suspect = !futex_wait(&lock->contended, 1, 50000000) && errno == ETIMEDOUT;
    }
    clockid_t clock = 0;
    pthread_getcpuclockid(pthread_self(), &clock);
    STORE(lock->owner_clock, clock);
    return true;
}

void lock_release(struct lock *lock) {
    __atomic_store_n(&lock->owner, 0, __ATOMIC_SEQ_CST);
    if (UNLIKELY(__atomic_load_n(&lock->contended, __ATOMIC_SEQ_CST)) &&
        __atomic_exchange_n(&lock->contended, 0, __ATOMIC_SEQ_CST))
        futex_wake(&lock->contended);
}

void hold_wait(struct hold *hold) {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &hold->cancel_state);
    hold->outermost = lock_take(hold->lock);
    if (!hold->outermost)
        on_jump_end(&hold->on_jump, true);
}

void hold_abandon(void *argument) {
    const struct hold *hold = argument;
    if (lock_is_mine(hold->lock))
        hold->lock->jumps++;
    hold_release(hold);
}

void hold_release(const struct hold *hold) {
    if (lock_is_mine(hold->lock))
        lock_release(hold->lock);
    if (hold->cancel_state >= 0)
        pthread_setcancelstate(hold->cancel_state, NULL);
}
