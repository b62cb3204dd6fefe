/* Marks, counters, added times and memory: the calls that have a value and no end. These are hooks.
 */
#ifndef LAPSE_RECORDER_CALLS_VALUES_H
#define LAPSE_RECORDER_CALLS_VALUES_H

#include "recorder/calls/thread.h"

void value_mark(const char *text);
void value_mark_with(const char *text, const lapse_attributes *attributes);
void value_counter(const char *text, double value);
void value_time_add(const char *text, double seconds);
void value_dual_view_sync(const char *label, const void *data, bool to_device);
void value_dual_view_modify(const char *label, const void *data, bool on_device);
void value_allocate(lapse_space space, const char *label, const void *data, uint64_t bytes);
void value_deallocate(lapse_space space, const char *label, const void *data, uint64_t bytes);

/* Shows in the trace where a new epoch begins. */
void value_mark_reset(struct thread *thread);

#endif
