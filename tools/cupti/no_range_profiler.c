/* Stands for range_profiler.c where CUPTI is too old to have one. */
#include "cupti/range_profiler.h"
#include "support/message.h"

struct range_profiler *range_profiler_attach(CUcontext context,
                                             const struct range_request *request) {
    (void)context, (void)request;
    message(RANGE_OUTCOME ": this Lapse was built without CUPTI's range profiler. Build it with a "
                          "CUDA Toolkit later than 12.6.1");
    return NULL;
}

bool range_profiler_begin(struct range_profiler *profiler) {
    (void)profiler;
    return false;
}

bool range_profiler_end(struct range_profiler *profiler,
                        void (*take)(void *taker, const double *values), void *taker,
                        struct range_count *count) {
    (void)profiler, (void)take, (void)taker, (void)count;
    return false;
}

void range_profiler_detach(struct range_profiler *profiler) {
    (void)profiler;
}
