/* timer_tool: a table and a profile of where the time went. */
#include "calls/recording.h"
#include "calls/results.h"
#include "calls/thread.h"
#include "support/guard.h"
#include "support/options.h"

const struct sink sink = {"timer_tool", SPOOL_TIMER, FOR_TIMER, .fences = true};

bool sink_publish(void) {
    return results_publish_profile();
}

/* Prints the table so far, or, given a name, looks that section up. */
static bool read_so_far(const char *name, lapse_figures *figures) {
    struct thread *thread = recording_has_begun() ? thread_enter_out_of_line() : NULL;
    if (!thread)
        return false;
    struct guard guard;
    guard_enter(&guard);
    struct profile profile;
    bool found = results_profile(&profile);
    if (found) {
        if (name)
            found = profile_query(&profile, name, figures);
        else
            results_print_table(&profile);
        profile_free(&profile);
    }
    guard_leave(&guard);
    thread_leave(thread);
    return found;
}

static void report(void) {
    read_so_far(NULL, NULL);
}

static void reset(void) {
    struct thread *thread = thread_enter_out_of_line();
    if (!thread)
        return;
    tally_reset_all();
    thread_leave(thread);
}

void sink_attach(lapse_callbacks *callbacks) {
    callbacks->flags |= LAPSE_TOOL_INNERMOST;
    callbacks->report = report;
    callbacks->reset = reset;
    callbacks->query = read_so_far;
}
