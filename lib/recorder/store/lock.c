#include "recorder/store/lock.h"

#include "support/clock.h"

static struct quiet_lock for_records;
static uint64_t *account;
static uint64_t wanted_at; /* by its holder; 0 if that is not charged */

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
    bool is_outermost = LOAD(for_records.owner) != pthread_self();
    uint64_t now = is_outermost && LOAD_ACQUIRE(account) ? clock_now() : 0;
    quiet_lock_take(&for_records);
    if (is_outermost)
        wanted_at = now;
}

void record_lock_for_free(void) {
    quiet_lock_take(&for_records);
    wanted_at = 0;
}

void record_unlock(void) {
    if (for_records.depth == 1 && account && wanted_at)
        __atomic_add_fetch(account, ticks_between(wanted_at, clock_now()), __ATOMIC_RELAXED);
    quiet_lock_release(&for_records);
}

void record_lock_charge_to(uint64_t *ticks) {
    STORE_RELEASE(account, ticks);
}
