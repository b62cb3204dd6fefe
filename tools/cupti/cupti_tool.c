/* cupti_tool: GPU time and hardware counters, charged to where the work was launched. */
#include "calls/recording.h"
#include "calls/results.h"
#include "calls/thread.h"
#include "cupti/counters.h"
#include "cupti/ledger.h"
#include "cupti/session.h"
#include "recorder/store/arena.h"
#include "recorder/store/spool_writer.h"
#include "support/guard.h"
#include "support/message.h"
#include "support/options.h"

const struct sink sink = {"cupti_tool",
                          SPOOL_GPU,
                          FOR_CUPTI,
                          .fences = false,
                          .connect = session_start,
                          .disconnect = session_end};

void sink_prepare(void) {
    counters_prepare();
}

bool sink_publish(void) {
    if (ledger_has_entries()) {
        bool has_profile = results_publish_profile();
        return results_publish_trace() && has_profile;
    }
    if (spool_head->process.rank == 0)
        message("cupti_tool saw no CUDA kernel or copy, and leaves no files. If there were some, "
                "make a first Lapse call, or initialise Kokkos, before them");
    return true;
}

static void report(void) {
    struct thread *thread = recording_has_begun() ? thread_enter_out_of_line() : NULL;
    if (!thread)
        return;
    struct guard guard;
    guard_enter(&guard);
    if (!ledger_is_held())
        session_flush();
    struct profile profile;
    if (ledger_has_entries() && results_profile(&profile)) {
        results_print_table(&profile);
        profile_free(&profile);
    }
    guard_leave(&guard);
    thread_leave(thread);
}

static void reset(void) {
    /* In a forked child, a thread that is gone may hold the locks. */
    if (recording_is_over())
        return;
    counters_reset();
    if (ledger_lock()) {
        ledger_reset();
        ledger_unlock();
    }
}

void sink_attach(lapse_callbacks *callbacks) {
    callbacks->report = report;
    callbacks->reset = reset;
}
