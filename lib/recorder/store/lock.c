#include "recorder/store/lock.h"

#include "recorder/store/header.h"
#include "support/clock.h"
#include "support/signal_lock.h"

static struct signal_lock lock;
static uint64_t wanted_at; /* by its holder; 0 if that is not charged */

void record_lock(void) {
    uint64_t now = signal_lock_is_mine(&lock) || !spool_is_live() ? 0 : clock_now();
    signal_lock_take(&lock);
    if (lock.depth == 1)
        wanted_at = now;
}

void record_lock_for_free(void) {
    signal_lock_take(&lock);
    wanted_at = 0;
}

void record_unlock(void) {
    if (lock.depth == 1 && wanted_at)
        spool_add_to(&spool_head->slow_ticks, ticks_between(wanted_at, clock_now()));
    signal_lock_release(&lock);
}

void record_lock_break(void) {
    signal_lock_break(&lock);
}
