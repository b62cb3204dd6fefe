#include "lock.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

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
    if (hold.outermost) {
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &hold.cancel_state);
        lock_take(&host_lock);
    }
    return hold;
}

void hold_end(struct hold hold) {
    if (hold.outermost) {
        lock_release(&host_lock);
        pthread_setcancelstate(hold.cancel_state, NULL);
    }
    errno = hold.saved_errno;
}
