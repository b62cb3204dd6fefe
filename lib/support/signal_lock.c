#include "support/signal_lock.h"

/* A fault cannot, and some programs handle theirs. */
static void signals_that_can_wait(sigset_t *signals) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigfillset(signals);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(signals, faults[i]);
}

void signals_hold_off(sigset_t *before) {
    sigset_t held_off;
    signals_that_can_wait(&held_off);
    pthread_sigmask(SIG_BLOCK, &held_off, before);
}

void signals_block_handled(sigset_t *blocked) {
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, NULL, &before);
    signals_that_can_wait(blocked);
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&before, number) || sigaction(number, NULL, &action) != 0 ||
            action.sa_handler == SIG_DFL)
            sigdelset(blocked, number);
    pthread_sigmask(SIG_BLOCK, blocked, NULL);
}

void signal_lock_take(struct signal_lock *lock) {
    if (!signal_lock_is_mine(lock)) {
        sigset_t before;
        signals_hold_off(&before);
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
