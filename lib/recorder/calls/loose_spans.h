/* Ends that are not of the innermost span. An end closes the span that it names and no other. What
 * was begun inside that span comes loose: it stays open, but nothing more nests under it. */
#ifndef LAPSE_RECORDER_CALLS_LOOSE_SPANS_H
#define LAPSE_RECORDER_CALLS_LOOSE_SPANS_H

#include "recorder/calls/spans.h"

/* For a begin that has no node: keeps it only to meet its end. */
void span_skip(struct thread *thread, uint32_t token);
/* For any end. `owner` is the thread that began a kernel or fence, else 0. It leaves the thread. */
void span_end_slowly(struct thread *thread, uint32_t token, uint32_t owner);

/* For a thread that is ending. A kernel or fence may yet end on another, and stays open. Returns
 * whether the thread has any. */
bool spans_end_with_thread(struct thread *thread);
uint64_t spans_open_on(const struct thread *thread);
/* After a jump out of a hook. */
void spans_repair(struct thread *thread);
/* In a forked child. */
void spans_forget(void);

#endif
