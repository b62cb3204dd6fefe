/* The timer off the event path: sections' rarer cases, and values. */
#include "calls/sink.h"

#include "recorder/store/arena.h"
#include "recorder/store/spool_writer.h"
#include "support/quiet_math.h"

#include <math.h>

void sink_prepare(void) {
    STORE(tally_epoch, 0);
    tree_forget();
}

void sink_thread_start(struct sink_thread *thread, uint32_t id) {
    /* A thread that takes over another's tallies adds to them under that one's id. */
    if (thread->id)
        return;
    struct spool_effort effort = {.thread = id};
    *thread = (struct sink_thread){table_empty(),
                                   spool_add(RECORD_EFFORT, &effort, sizeof effort, true), id};
}

void sink_thread_end(struct sink_thread *thread) {
    (void)thread;
}

bool sink_row_init(struct sink_thread *thread, struct sink_row *row, struct name *name) {
    row->name = name;
    switch (name_kind(name)) {
    case KIND_SECTION:
        row->histogram = arena_allocate(sizeof *row->histogram);
        return row->histogram &&
               (row->tally = tally_create(RECORD_SECTION_TALLY, thread->id, name->id));
    case KIND_MARK:
    case KIND_COUNTER:
    case KIND_ADDED_TIME:
        row->values =
            spool_add(RECORD_VALUES, &(struct spool_values){.thread = thread->id, .name = name->id},
                      sizeof *row->values, true);
        return row->values;
    default:
        return true;
    }
}

bool sink_row_is_filtered(const struct sink_row *row) {
    (void)row;
    return false;
}

uint64_t sink_start_again(struct sink_thread *thread, struct sink_row *row) {
    (void)thread;
    tally_apply_reset(row->tally, row->histogram, NULL);
    struct spool_tally *tally = row->tally;
    tally->calls++;
    uint64_t now = clock_now();
    if (row->name->key.tag & TAG_RANGE) {
        tally->stamp = now;
        tally->range_starts += now;
    }
    keep_order();
    tally->open++;
    return now;
}

static uint64_t since_reset(uint64_t tick) {
    uint64_t reset_tick = LOAD(spool_head->epoch_tick);
    return tick > reset_tick ? tick : reset_tick;
}

void sink_close(struct sink_thread *thread, struct sink_row *row, const struct closing *closing) {
    (void)thread;
    struct spool_tally *tally = row->tally;
    tally_apply_reset(tally, row->histogram, NULL);
    uint64_t now = closing->is_interval ? clock_now() : 0;
    bool is_range = row->name->key.tag & TAG_RANGE;
    tally->stamp = closing->remaining && !is_range ? since_reset(closing->remaining_origin) : now;
    keep_order();
    if (closing->is_interval)
        tally_add_interval(tally, row->histogram, ticks_between(since_reset(closing->origin), now));
    else
        tally->nested++;
    tally->unfinished += closing->is_unfinished;
    tally->cross_thread += closing->is_cross_thread;
    keep_order();
    if (is_range)
        tally->range_starts =
            closing->remaining ? tally->range_starts - since_reset(closing->began) : 0;
    tally->open = closing->remaining;
}

void sink_unmatched_stop(struct sink_row *row) {
    tally_apply_reset(row->tally, row->histogram, NULL);
    row->tally->unmatched++;
}

/* Out of line, so that the compiler keeps the arithmetic between the two changes of mode. */
NOINLINE static void add_sample(struct spool_values *values, double value) {
    values->sum += value;
    if (value < values->min || isnan(values->min))
        values->min = value;
    if (value > values->max || isnan(values->max))
        values->max = value;
}

void sink_value(struct sink_thread *thread, struct sink_row *row, double value) {
    (void)thread;
    struct spool_values *values = row->values;
    if (!values)
        return;
    uint32_t epoch = LOAD(tally_epoch);
    if (values->epoch != epoch || !values->count) {
        values->count = 0;
        keep_order();
        values->epoch = epoch;
        values->sum = 0;
        values->min = values->max = value;
    }
    quiet_math saved = quiet_math_begin();
    add_sample(values, value);
    quiet_math_end(saved);
    values->last = value;
    values->stamp = clock_now();
    keep_order();
    values->count++;
}
