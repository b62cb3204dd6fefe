/* cupti_tool: GPU time and hardware counters, charged to where the work was launched. */
#include "cuda/library.h"
#include "cupti/activity.h"
#include "cupti/callbacks.h"
#include "cupti/counters.h"
#include "cupti/gpu_store.h"
#include "cupti/session.h"
#include "recording/results.h"
#include "recording/tool.h"
#include "support/message.h"

#include <pthread.h>

#define OUTCOME "GPU work is not recorded"

static void start(void) {
    /* The driver first: without one, CUPTI 13.2 crashes at any call. */
    if (!cuda_load_driver(OUTCOME) || !cuda_load_tracing(OUTCOME) || !callbacks_start(OUTCOME))
        return;
    if (activity_start(OUTCOME))
        session_begin(callbacks_stop);
    else
        callbacks_stop();
}

static bool connect_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return session_has_begun();
}

static bool publish(void) {
    if (gpu_store_has_entries()) {
        bool has_profile = results_publish_profile();
        return results_publish_trace() && has_profile;
    }
    if (recorder->header()->process.rank == 0 && !session_is_in_child())
        message("cupti_tool saw no CUDA kernel or copy, and leaves no files. If there were some, "
                "make a first Lapse call, or initialise Kokkos, before them");
    return true;
}

static void report(void) {
    if (!gpu_store_is_held())
        session_flush();
    if (gpu_store_has_entries())
        results_report();
}

/* In a forked child, a thread that is gone may hold the locks, so the tool stays idle there. */
static void begin(void) {
    if (session_is_in_child())
        gpu_store_close();
    else
        counters_prepare();
}

static void end_counter_ranges(void) {
    if (session_is_live())
        counters_end_ranges();
}

static void disconnect(bool in_malloc) {
    (void)in_malloc;
    session_end();
}

const struct recorder_tool this_tool = {.name = "cupti_tool",
                                        .content = SPOOL_GPU,
                                        .option_users = FOR_CUPTI,
                                        .connect = connect_once,
                                        .begin = begin,
                                        .section_closed = end_counter_ranges,
                                        .reset = counters_reset,
                                        .report = report,
                                        .disconnect = disconnect,
                                        .publish = publish};
