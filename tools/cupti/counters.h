/* Decides what makes a range of hardware counters, and enters each range's values in the store.
 *
 * A program runs once, which allows one range at a time. So, by section, a range is a run of
 * launches with the same sections open, and its values go to all of those. By kernel, it is one
 * launch. Call these without the store's lock. */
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

/* Other threads' launches wait between these two, so that none falls in the wrong range. */
void counters_enter_launch(const struct counted_launch *launch);
void counters_leave_launch(uint32_t correlation, bool succeeded);
/* A section that had launches has stopped. */
void counters_end_range(void);
/* A stream's capture into a graph begins, or ends. */
void counters_note_capture(bool begins);
/* Before the context is destroyed. */
void counters_leave_context(CUcontext context);
/* The limit on ranges counts afresh. */
void counters_reset(void);
void counters_finish(void);

#endif
