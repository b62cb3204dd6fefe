#include "recorder/calls/values.h"

#include "recorder/store/lock.h"
#include "recorder/store/memory_spaces.h"
#include "recorder/store/records.h"
#include "support/hash.h"
#include "support/message.h"
#include "support/quiet_math.h"

#include <math.h>

static uint64_t hash_of_tally(const void *entry) {
    return hash_word(((const struct spool_values *)entry)->name);
}

/* `name` may be NULL. */
static struct value_tally *tally_for(struct thread *thread, const struct spool_name *name) {
    struct value_tally *tally = NULL;
    if (LIKELY(name))
        TABLE_FIND(tally, thread->values, hash_word(name->id), tally->values.name == name->id);
    if (LIKELY(tally) || !name)
        return tally;
    const struct value_tally fresh = {{.thread = thread->tallies_id, .name = name->id},
                                      filter_for(name),
                                      name->kind == KIND_COUNTER};
    record_lock();
    tally = records_add(RECORD_VALUES, &fresh, sizeof fresh, true);
    tally = tally && table_add(&thread->values, tally, hash_of_tally) ? tally : NULL;
    if (name->kind == KIND_COUNTER || name->kind == KIND_SPACE)
        time_series_prepare(name->kind == KIND_SPACE ? SERIES_OF_SPACE : SERIES_OF_COUNTER);
    record_unlock();
    if (!tally)
        spool_count_dropped(1);
    return tally;
}

static void trace(struct thread *thread, const struct value_tally *tally, uint64_t now,
                  double value) {
    if (!LOAD(thread->is_tracing) || (tally->filter && !filter_begin(tally->filter)))
        return;
    struct spool_long_event event = {.name = tally->values.name};
    memcpy(&event.value, &value, sizeof value);
    stream_add_long(&thread->stream, LONG_INSTANT, now, event);
    filter_end(tally->filter);
}

/* Out of line, so that the compiler keeps the arithmetic between the two changes of mode. */
NOINLINE static void add_sample(struct spool_values *values, double value) {
    uint64_t epoch = LOAD(spool_head->epoch);
    bool is_first = values->epoch != epoch || !values->count;
    if (UNLIKELY(is_first)) {
        SPOOL_SET(values->count, 0);
        SPOOL_SET(values->epoch, epoch);
    }
    SPOOL_SET(values->sum, is_first ? value : values->sum + value);
    if (is_first || value < values->min || isnan(values->min))
        SPOOL_SET(values->min, value);
    if (is_first || value > values->max || isnan(values->max))
        SPOOL_SET(values->max, value);
    SPOOL_SET(values->last, value);
}

static void add_value(const char *text, enum name_kind kind, const lapse_attributes *attributes,
                      double value) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    thread_add_effort(thread, EFFORT_VALUE);
    const struct spool_name *file = NULL;
    struct value_tally *tally =
        tally_for(thread, attributes ? thread_name_with(thread, text, kind, attributes, &file)
                                     : thread_name_for(thread, text, kind));
    if (tally) {
        uint64_t now = clock_now();
        trace(thread, tally, now, value);
        quiet_math saved = quiet_math_begin();
        add_sample(&tally->values, value);
        quiet_math_end(saved);
        SPOOL_SET(tally->values.stamp, now);
        SPOOL_SET(tally->values.count, tally->values.count + 1);
        thread_keep_time(thread, now);
    }
    thread_exit_hook(thread);
}

void value_mark(const char *text) {
    add_value(text, KIND_MARK, NULL, 0);
}

void value_mark_with(const char *text, const lapse_attributes *attributes) {
    add_value(text, KIND_MARK, attributes, 0);
}

void value_mark_reset(struct thread *thread) {
    const struct value_tally *tally =
        LOAD(thread->is_tracing) ? tally_for(thread, thread_name_for(thread, RESET_MARK, KIND_MARK))
                                 : NULL;
    if (tally)
        trace(thread, tally, clock_now(), 0);
}

void value_counter(const char *text, double value) {
    add_value(text, KIND_COUNTER, NULL, value);
}

void value_time_add(const char *text, double seconds) {
    if (isfinite(seconds) && !isless(seconds, 0))
        add_value(text, KIND_ADDED_TIME, NULL, seconds);
    else
        message_once("the time added to \"%.80s\" is negative or not finite; such times are "
                     "ignored. Check how it is measured",
                     text);
}

static void mark_dual_view(const char *what, const char *label) {
    char text[256];
    snprintf(text, sizeof text, "%s: %s", what, label);
    value_mark(text);
}

void value_dual_view_sync(const char *label, const void *data, bool to_device) {
    (void)data;
    mark_dual_view(to_device ? "sync to device" : "sync to host", label);
}

void value_dual_view_modify(const char *label, const void *data, bool on_device) {
    (void)data;
    mark_dual_view(on_device ? "modified on device" : "modified on host", label);
}

/* `label` is NULL for a free. */
static void change_memory(lapse_space *space, const char *label, const void *data, uint64_t bytes) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    thread_add_effort(thread, EFFORT_MEMORY);
    space->name[sizeof space->name - 1] = '\0';
    const struct value_tally *tally =
        tally_for(thread, thread_name_for(thread, space->name, KIND_SPACE));
    const struct spool_name *name = label ? thread_name_for(thread, label, KIND_LABEL) : NULL;
    uint64_t live = 0;
    /* The value is traced under the lock too, so that threads' totals stay in order. */
    if (tally && memory_lock() &&
        (name ? memory_allocated(tally->values.name, name->id, data, bytes, &live)
              : memory_freed(tally->values.name, data, &live)) &&
        LOAD(thread->is_tracing))
        trace(thread, tally, clock_now(), (double)live);
    memory_unlock();
    thread_exit_hook(thread);
}

void value_allocate(lapse_space space, const char *label, const void *data, uint64_t bytes) {
    change_memory(&space, label ? label : "", data, bytes);
}

void value_deallocate(lapse_space space, const char *label, const void *data, uint64_t bytes) {
    (void)label;
    change_memory(&space, NULL, data, bytes);
}
