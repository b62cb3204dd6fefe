/* Pairs a section's stop with a start on another thread. A stop pairs with its own thread's newest
 * start (see open_starts.h), and else with the oldest anywhere. A start outlives its thread.
 *
 * Call these with the thread table's lock. */
#ifndef LAPSE_SUPPORT_PAIRING_H
#define LAPSE_SUPPORT_PAIRING_H

#include "support/thread_table.h"

/* It must remove the start from the set, or fold it in some other way. */
typedef void start_closer(struct open_starts *set, struct open_start *start, void *context);

/* False if no thread has a start of the section. */
bool pairing_close_oldest(uint32_t id, start_closer *close, void *context);
/* Newest first on each thread. An `id` of 0 stands for every section. */
void pairing_close_all(uint32_t id, start_closer *close, void *context);

/* For a thread that is ending: moves its starts to those of all ended threads. */
void pairing_hand_over(struct thread_head *thread);
extern HIDDEN struct open_starts starts_of_ended_threads;
/* In a forked child. */
void pairing_forget(void);

#endif
