#include "support/signal_lock.h"

void signal_lock_take(struct signal_lock *lock) {
    if (!signal_lock_is_mine(lock)) {
        /* A fault cannot wait, and some programs handle theirs. */
        static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
        sigset_t held_off;
        sigset_t before;
        sigfillset(&held_off);
        for (size_t i = 0; i < COUNT_OF(faults); i++)
            sigdelset(&held_off, faults[i]);
        pthread_sigmask(SIG_BLOCK, &held_off, &before);
        pthread_mutex_lock(&lock->mutex);
        STORE(lock->owner, pthread_self());
        lock->signals_before = before;
    }
    lock->depth++;
}

void signal_lock_release(struct signal_lock *lock) {
    if (--lock->depth)
        return;
    sigset_t before = lock->signals_before;
    STORE(lock->owner, 0);
    pthread_mutex_unlock(&lock->mutex);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool signal_lock_break(struct signal_lock *lock) {
    if (signal_lock_is_mine(lock))
        return false;
    bool was_held = lock->depth;
    *lock = (struct signal_lock){0};
    return was_held;
}
