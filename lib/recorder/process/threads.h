/* Threads' records, from a thread's first event to its end, and what is done to all of them. Call
 * these with the thread table's lock. */
#ifndef LAPSE_RECORDER_PROCESS_THREADS_H
#define LAPSE_RECORDER_PROCESS_THREADS_H

#include "recorder/calls/thread.h"

/* For the calling thread, once the spool has begun. NULL if memory has run out. */
struct thread *thread_create(void);
/* These are a thread_kind's. */
void thread_end(struct thread_head *head);
void thread_recover(struct thread_head *head);
void thread_interrupted(void);
/* In a forked child. `own` may be NULL. */
void threads_forget(const struct thread *own);

void threads_start_tracing(void);
/* Begins a new epoch in every tally. */
void threads_start_over(void);
/* Once the table is closed: waits until no thread is inside, and gives the memory of their tables
 * back. False if one stays inside. */
bool threads_release(void);

#endif
