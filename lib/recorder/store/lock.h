/* Locks for the recorder's slow paths. They are recursive, and hold the thread's signals off, so
 * that a handler which records, forks or exits never finds one held and the work half done. */
#ifndef LAPSE_RECORDER_STORE_LOCK_H
#define LAPSE_RECORDER_STORE_LOCK_H

#include <pthread.h>
#include <signal.h>
#include <stdint.h>

/* All zero is free. */
struct quiet_lock {
    pthread_mutex_t mutex;
    pthread_t owner;
    unsigned depth;
    sigset_t signals_before;
};

void quiet_lock_take(struct quiet_lock *lock);
void quiet_lock_release(struct quiet_lock *lock);

/* The lock for memory, names and the spool. Take no other while holding it. */
void record_lock(void);
void record_unlock(void);
/* With it held: the ticks that it is held or waited for are from now on added here, if not NULL. */
void record_lock_charge_to(uint64_t *ticks);
/* For Lapse's own thread, whose time is not the program's. */
void record_lock_for_free(void);

#endif
