/* A lock for slow paths. It is recursive, and holds the thread's signals off, so that a handler
 * which records, forks, jumps or exits never finds it held and the work half done. */
#ifndef LAPSE_SUPPORT_SIGNAL_LOCK_H
#define LAPSE_SUPPORT_SIGNAL_LOCK_H

#include "support/compiler.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* All zero is free. */
struct signal_lock {
    pthread_mutex_t mutex;
    pthread_t owner;
    unsigned depth;
    sigset_t signals_before;
};

/* Blocks all but those that a fault raises, and gives the mask to restore. */
void signals_hold_off(sigset_t *before);
/* For longer work: holds off the signals that have a handler, and gives those that were free until
 * now. The others can still end a program that hangs meanwhile. It may change errno. */
void signals_block_handled(sigset_t *blocked);

void signal_lock_take(struct signal_lock *lock);
void signal_lock_release(struct signal_lock *lock);

static inline bool signal_lock_is_mine(const struct signal_lock *lock) {
    return LOAD(lock->owner) == pthread_self();
}

/* In a forked child: frees the lock if a thread that the child lacks had it, and says so. */
bool signal_lock_break(struct signal_lock *lock);

#endif
