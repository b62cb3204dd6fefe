/* Regions, kernels, fences and copies as NVTX push/pop ranges.
 *
 * NVTX can pop only the calling thread's innermost range. So once a span with an id has ended out
 * of order or on another thread, spans with ids become start/end ranges, which may do both. */
#ifndef LAPSE_NVTX_SPANS_H
#define LAPSE_NVTX_SPANS_H

#include "support/thread_table.h"
#include "support/vector.h"

#include <nvtx3/nvToolsExt.h>

struct span {
    uint64_t id; /* 0 for one that pairs by nesting */
    nvtxEventAttributes_t label;
    bool has_ended; /* on another thread: its own pops it at its next call */
};

struct thread {
    struct thread_head head;
    VECTOR(struct span) pushed;
    size_t inherited; /* pushes made before a fork, whose pops mean nothing here */
    bool has_ended_spans;
    const char *outermost; /* the name of the latest such span */
    struct thread *next_idle;
};

/* These are called inside the thread's record, and may leave it. */
void span_begin(struct thread *thread, uint64_t id, nvtxEventAttributes_t label, const char *name);
void span_end(struct thread *thread, uint64_t id);

/* These need the thread table's lock. */
void spans_pop_all(struct thread *own);
void spans_end_ranges(void);
/* `own` may be NULL. */
void spans_forked(struct thread *own);

#endif
