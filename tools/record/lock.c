#include "record/lock.h"

#include "support/compiler.h"

static struct quiet_lock for_records;

void quiet_lock_take(struct quiet_lock *lock) {
    if (LOAD(lock->owner) != pthread_self()) {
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

void quiet_lock_release(struct quiet_lock *lock) {
    if (--lock->depth)
        return;
    sigset_t before = lock->signals_before;
    STORE(lock->owner, 0);
    pthread_mutex_unlock(&lock->mutex);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void record_lock(void) {
    quiet_lock_take(&for_records);
}

void record_unlock(void) {
    quiet_lock_release(&for_records);
}
