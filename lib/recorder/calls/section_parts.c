#include "recorder/calls/section_parts.h"

#include "recorder/store/lock.h"
#include "recorder/store/records.h"

static uint64_t hash_of_tally(const void *entry) {
    const struct spool_figures *figures = entry;
    return hash_word(map_pair(figures->thread, figures->subject));
}

COLD struct section_tally *add_tally(struct thread *thread, const struct spool_name *name,
                                     uint32_t owner) {
    const struct section_tally fresh = {
        .figures.common = {.epoch = (uint32_t)LOAD(spool_head->epoch),
                           .min = UINT64_MAX,
                           .thread = owner,
                           .subject = name->id},
        .name = name,
        .figures.flags = (uint8_t)filter_for(name)};
    record_lock();
    struct section_tally *tally = records_add(RECORD_SECTION_FIGURES, &fresh, sizeof fresh, true);
    tally = tally && table_add(&thread->sections, tally, hash_of_tally) ? tally : NULL;
    time_series_prepare(SERIES_OF_SECTION);
    record_unlock();
    if (!tally)
        spool_count_dropped(1);
    return tally;
}

void trace_stop(const struct ending *ending, const struct section_tally *tally, uint32_t starter,
                uint64_t began) {
    ending_trace(ending, tally->name->id, starter, began);
    filter_end(tally->figures.flags & FILTER_MASK);
}

void count_closed(struct section_tally *tally, const struct ending *ending, uint32_t starter) {
    if (ending->is_unfinished)
        SPOOL_SET(tally->figures.unfinished, tally->figures.unfinished + 1);
    else if (starter != ending->caller->id)
        SPOOL_SET(tally->figures.cross_thread, tally->figures.cross_thread + 1);
}
