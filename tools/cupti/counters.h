/* Decides what makes a range of hardware counters, and enters each range's values in the store.
 *
 * A program runs once, which allows one range at a time in a context. So, by section, a range is a
 * run of launches with the same sections open, and its values go to all of those. By kernel, it is
 * one launch.
 *
 * Only a thread that launches in a context drives its profiler, and a callback never changes the
 * current context. A range that cannot end within these rules is counted as lost. These functions
 * wait for the GPU, so call them with no lock that a host function's Lapse call would need. */
#ifndef LAPSE_CUPTI_COUNTERS_H
#define LAPSE_CUPTI_COUNTERS_H

#include "cuda/library.h"

struct counted_launch {
    CUcontext context;
    uint32_t correlation;
    uint32_t sections;  /* the store's node for those that are open, or 0 */
    const char *kernel; /* NULL for a graph */
};

/* Reads the options, with the record lock held. */
void counters_prepare(void);
bool counters_are_on(void);
/* Is this thread inside the range profiler? */
bool counters_are_calling(void);

/* Other threads' launches in the context wait between these two, so that none falls in the wrong
 * range. */
void counters_enter_launch(const struct counted_launch *launch);
void counters_leave_launch(uint32_t correlation, bool succeeded);
/* A section that had launches has stopped. */
void counters_end_ranges(void);
/* Returns once no thread is waiting for the GPU on the counters' behalf. */
void counters_await_quiet(void);
/* In an API callback: the current context may be about to go. */
void counters_leave_context(CUcontext context);
/* In the resource callback: it is going. */
void counters_forget_context(CUcontext context);
/* Open ranges are left out, and the limit counts afresh. It does not wait. */
void counters_reset(void);
/* Without `may_end_ranges` it calls neither CUDA nor CUPTI. */
void counters_finish(bool may_end_ranges);

#endif
