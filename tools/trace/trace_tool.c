/* trace_tool: a timeline for Perfetto. This is the part off the event path. */
#include "calls/results.h"
#include "calls/sink.h"
#include "support/options.h"

#include <string.h>

const struct sink sink = {"trace_tool", SPOOL_TRACE, FOR_TRACE, .fences = false};

void sink_prepare(void) {
    lanes_forget();
    filter_prepare();
}

static void (*mark)(const char *name, const lapse_attributes *attributes);

/* A timeline loses nothing at a reset. It shows where the new epoch begins. */
static void reset(void) {
    mark(RESET_MARK, NULL);
}

void sink_attach(lapse_callbacks *callbacks) {
    mark = callbacks->mark_with;
    callbacks->reset = reset;
}

bool sink_publish(void) {
    filter_check_window();
    return results_publish_trace();
}

void sink_thread_start(struct sink_thread *thread, uint32_t id) {
    lane_open(&thread->lane, id);
}

void sink_thread_end(struct sink_thread *thread) {
    lane_close(&thread->lane);
}

bool sink_row_init(struct sink_thread *thread, struct sink_row *row, struct name *name) {
    (void)thread;
    *row = (struct sink_row){lane_name(name->id), filter_for(name)};
    return true;
}

bool sink_row_is_filtered(const struct sink_row *row) {
    return row->filter.verdict != FILTER_SHOWN;
}

uint64_t sink_start_again(struct sink_thread *thread, struct sink_row *row) {
    return sink_start(thread, row);
}

void sink_close(struct sink_thread *thread, struct sink_row *row, const struct closing *closing) {
    /* After its start even where two cores' clocks differ, since the reader goes by time. */
    uint64_t now = clock_now();
    lane_add(&thread->lane, closing->is_unfinished ? LONG_STOP_UNFINISHED : LONG_STOP,
             now > closing->began ? now : closing->began + 1,
             (struct spool_long_event){row->name.id, closing->thread, closing->began});
    filter_end(row->filter);
}

void sink_unmatched_stop(struct sink_row *row) {
    (void)row;
    __atomic_add_fetch(&spool_head->unmatched_ends, 1, __ATOMIC_RELAXED);
}

void sink_value(struct sink_thread *thread, struct sink_row *row, double value) {
    struct spool_long_event event = {.name = row->name.id};
    memcpy(&event.value, &value, sizeof value);
    lane_add(&thread->lane, LONG_INSTANT, clock_now(), event);
    filter_end(row->filter);
}
