/* The trace on the event path: it appends a word to the thread's lane. See calls/sink.h. */
#ifndef LAPSE_TRACE_SINK_H
#define LAPSE_TRACE_SINK_H

#include "recorder/store/lane.h"
#include "trace/filter.h"

struct sink_thread {
    struct lane lane;
};

struct sink_row {
    struct lane_name name;
    struct filter filter;
};

struct sink_frame {
    char unused;
};

ALWAYS_INLINE void sink_effort(struct sink_thread *thread, enum effort effort) {
    (void)thread, (void)effort;
}

ALWAYS_INLINE bool sink_shows(struct sink_row *row) {
    return LIKELY(row->filter.verdict == FILTER_SHOWN) || filter_begin(row->filter);
}

ALWAYS_INLINE uint64_t sink_start(struct sink_thread *thread, struct sink_row *row) {
    return lane_begin(&thread->lane, &row->name);
}

ALWAYS_INLINE void sink_stop(struct sink_thread *thread, struct sink_row *row) {
    lane_end(&thread->lane, &row->name);
}

ALWAYS_INLINE bool sink_begin(struct sink_thread *thread, struct sink_row *row,
                              const struct sink_frame *parent, struct sink_frame *frame,
                              const uint64_t *value) {
    (void)parent, (void)frame;
    if (value)
        lane_begin_with(&thread->lane, &row->name, *value);
    else
        lane_begin(&thread->lane, &row->name);
    return true;
}

ALWAYS_INLINE void sink_end(struct sink_thread *thread, struct sink_row *row,
                            struct sink_frame *frame, bool unfinished) {
    (void)frame;
    if (unfinished)
        lane_add(&thread->lane, LONG_END_UNFINISHED, clock_now(),
                 (struct spool_long_event){.name = row->name.id});
    else
        lane_end(&thread->lane, &row->name);
    filter_end(row->filter);
}

#endif
