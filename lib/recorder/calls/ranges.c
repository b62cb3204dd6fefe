#include "recorder/calls/ranges.h"

#include "recorder/store/records.h"

static uint8_t generation;

void ranges_forget(void) {
    generation++;
}

void start_range(struct thread *thread, struct section *section) {
    struct section_tally *tally = tally_for(thread, section->name, thread->tallies_id);
    if (!section->open_range || section->generation != generation)
        section->open_range = records_add(RECORD_OPEN_SPAN, &(struct spool_open_span){0},
                                          sizeof *section->open_range, true);
    section->generation = generation;
    struct spool_open_span *record = section->open_range;
    if (!record)
        spool_count_dropped(1);
    if (!record || !tally || LOAD(section->began))
        return;
    section->starter = thread->id;
    section->is_traced = is_traced(thread, tally);
    SPOOL_SET(record->thread, thread->tallies_id);
    SPOOL_SET(record->name, section->name->id);
    SPOOL_SET(record->began, read_start(thread, tally, section->is_traced));
    STORE_RELEASE(section->began, record->began);
}

void stop_range(struct section *section, const struct ending *ending) {
    uint64_t began =
        LOAD(section->began) ? __atomic_exchange_n(&section->began, 0, __ATOMIC_ACQUIRE) : 0;
    /* A forked child has no part in its parent's. */
    if (!began || section->generation != generation)
        return;
    SPOOL_SET(section->open_range->began, 0);
    struct section_tally *tally =
        tally_for(ending->caller, section->name, section->open_range->thread);
    if (!tally)
        return;
    if (section->is_traced)
        trace_stop(ending, tally, section->starter, began);
    struct spool_figures *figures = &tally->figures.common;
    SPOOL_SET(figures->calls, figures->calls + 1);
    if (!figures->open)
        SPOOL_SET(figures->stamp, ending->now);
    section_add_interval(tally, ticks_between(since_reset(began), ending->now));
    count_closed(tally, ending, section->starter);
}
