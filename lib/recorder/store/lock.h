/* The lock for names, nodes, records and chunks. It is a signal_lock. Take no other while holding
 * it. */
#ifndef LAPSE_RECORDER_STORE_LOCK_H
#define LAPSE_RECORDER_STORE_LOCK_H

#include <stdint.h>

void record_lock(void);
void record_unlock(void);
/* For Lapse's own thread, whose time is not the program's. */
void record_lock_for_free(void);
/* In a forked child. */
void record_lock_break(void);

#endif
