/* The timer on the event path: it keeps tallies in the spool. See calls/sink.h. */
#ifndef LAPSE_TIMER_SINK_H
#define LAPSE_TIMER_SINK_H

#include "recorder/store/table.h"
#include "timer/tally.h"

/* One thread's place in the call tree. */
struct visit {
    uint64_t hash;
    const struct visit *parent;
    const struct name *name;
    uint64_t salt; /* a child's hash is this plus its name's */
    struct spool_tally *tally;
    struct spool_laps *laps;
    uint32_t node;
};

struct sink_thread {
    struct table visits;
    struct spool_effort *effort;
    uint32_t id;
};

struct sink_row {
    struct spool_tally *tally; /* sections only */
    struct histogram *histogram;
    struct name *name;
    struct spool_values *values; /* marks, counters and added times only */
};

struct sink_frame {
    struct visit *visit;
};

struct visit *tree_add_visit(struct sink_thread *thread, const struct visit *parent,
                             struct name *name);
void tree_begin_with_value(struct visit *visit, uint64_t value);
void tree_end_lap(const struct visit *visit, uint64_t ticks);
void tree_forget(void);

ALWAYS_INLINE uint64_t visit_hash(const struct visit *parent, const struct name *name) {
    return name->hash + (parent ? parent->salt : 0);
}

ALWAYS_INLINE struct visit *visit_find(const struct sink_thread *thread, const struct visit *parent,
                                       const struct name *name) {
    struct visit *visit = NULL;
    TABLE_FIND(visit, thread->visits, visit_hash(parent, name),
               visit->name == name && visit->parent == parent);
    return visit;
}

ALWAYS_INLINE void sink_effort(struct sink_thread *thread, enum effort effort) {
    struct spool_effort *record = thread->effort;
    if (UNLIKELY(!record))
        return;
    uint32_t epoch = LOAD(tally_epoch);
    record->parts = (record->epoch == epoch ? record->parts : 0) + effort;
    record->epoch = epoch;
}

ALWAYS_INLINE bool sink_shows(struct sink_row *row) {
    (void)row;
    return true;
}

ALWAYS_INLINE bool sink_begin(struct sink_thread *thread, struct sink_row *row,
                              const struct sink_frame *parent, struct sink_frame *frame,
                              const uint64_t *value) {
    struct visit *visit = visit_find(thread, parent->visit, row->name);
    if (UNLIKELY(!visit) && !(visit = tree_add_visit(thread, parent->visit, row->name)))
        return false;
    frame->visit = visit;
    if (value)
        tree_begin_with_value(visit, *value);
    tally_begin(visit->tally, NULL, visit->laps);
    return true;
}

ALWAYS_INLINE void sink_end(struct sink_thread *thread, struct sink_row *row,
                            struct sink_frame *frame, bool unfinished) {
    (void)thread, (void)row;
    const struct visit *visit = frame->visit;
    uint64_t ticks = tally_end(visit->tally, NULL, visit->laps);
    if (UNLIKELY(visit->laps))
        tree_end_lap(visit, ticks);
    if (unfinished)
        visit->tally->unfinished++;
}

ALWAYS_INLINE uint64_t sink_start(struct sink_thread *thread, struct sink_row *row) {
    (void)thread;
    return tally_begin(row->tally, row->histogram, NULL);
}

ALWAYS_INLINE void sink_stop(struct sink_thread *thread, struct sink_row *row) {
    (void)thread;
    tally_end(row->tally, row->histogram, NULL);
}

#endif
