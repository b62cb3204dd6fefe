#include "dispatch/lock.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A process with one thread needs no atomic step, and they are most of a shielded call's cost. */
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define IS_ALONE __libc_single_threaded
#else
#define IS_ALONE false
#endif

_Alignas(CACHE_LINE) struct lock host_lock;

static bool try_take(struct lock *lock) {
    uintptr_t nobody = 0;
    return __atomic_compare_exchange_n(&lock->owner, &nobody, thread_address(), false,
                                       __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static void futex(struct lock *lock, int operation) {
    int saved_errno = errno;
    syscall(SYS_futex, &lock->contended, operation, 1, NULL, NULL, 0);
    errno = saved_errno;
}

void lock_take(struct lock *lock) {
    if (LIKELY(try_take(lock)))
        return;
    /* Whoever wakes marks the lock again, so that its own release wakes the next. */
    while (__atomic_store_n(&lock->contended, 1, __ATOMIC_SEQ_CST), !try_take(lock))
        futex(lock, FUTEX_WAIT_PRIVATE);
}

void lock_release(struct lock *lock) {
    __atomic_store_n(&lock->owner, 0, __ATOMIC_SEQ_CST);
    if (UNLIKELY(__atomic_load_n(&lock->contended, __ATOMIC_SEQ_CST)) &&
        __atomic_exchange_n(&lock->contended, 0, __ATOMIC_SEQ_CST))
        futex(lock, FUTEX_WAKE_PRIVATE);
}

struct hold hold_begin(void) {
    struct hold hold = {.outermost = !lock_is_mine(&host_lock), .saved_errno = errno};
    hold.began_alone = IS_ALONE;
    if (hold.outermost && hold.began_alone) {
        STORE(host_lock.owner, thread_address());
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    } else if (hold.outermost) {
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &hold.cancel_state);
        lock_take(&host_lock);
    }
    return hold;
}

void hold_end(struct hold hold) {
    /* A hook may have started a thread, which may be waiting. */
    if (hold.outermost && IS_ALONE)
        STORE_RELEASE(host_lock.owner, 0);
    else if (hold.outermost)
        lock_release(&host_lock);
    if (hold.outermost && !hold.began_alone)
        pthread_setcancelstate(hold.cancel_state, NULL);
    errno = hold.saved_errno;
}
