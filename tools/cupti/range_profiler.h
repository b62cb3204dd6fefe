/* CUPTI's range profiler, on one context, which must be current. Each range is a session
 * of its own, so its values are in the spool at once and nothing grows with their number. */
#ifndef LAPSE_CUPTI_RANGE_PROFILER_H
#define LAPSE_CUPTI_RANGE_PROFILER_H

#include "cuda/library.h"
#include "cuda/metric_list.h"

#define RANGE_OUTCOME "GPU counters are off, and tracing goes on"

struct range_request {
    struct metric_list metrics;
    bool per_kernel;
};

struct range_count {
    size_t read, dropped;
};

struct range_profiler;

/* These say what is wrong, and return NULL or false. `request` is borrowed until the detach. */
struct range_profiler *range_profiler_attach(CUcontext context,
                                             const struct range_request *request);
bool range_profiler_begin(struct range_profiler *profiler);
/* Passes each range's values, in the order of the metrics. By kernel, a graph can yield several. */
bool range_profiler_end(struct range_profiler *profiler,
                        void (*take)(void *taker, const double *values), void *taker,
                        struct range_count *count);
/* `profiler` may be NULL. */
void range_profiler_detach(struct range_profiler *profiler);

#endif
