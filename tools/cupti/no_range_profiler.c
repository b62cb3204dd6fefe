/* Stands for range_profiler.c where CUPTI is too old to have one. */
#include "cupti/range_profiler.h"
#include "support/message.h"

bool range_profiler_attach(CUcontext context, const struct range_request *request) {
    (void)context, (void)request;
    message(RANGE_OUTCOME ": this Lapse was built without CUPTI's range profiler. Build it with a "
                          "CUDA Toolkit later than 12.6.1");
    return false;
}

bool range_profiler_begin(void) {
    return false;
}

bool range_profiler_end(void (*take)(const double *values), struct range_count *count) {
    (void)take, (void)count;
    return false;
}

void range_profiler_detach(void) {}
