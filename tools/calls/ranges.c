#include "calls/ranges.h"

#include "recorder/store/spool_writer.h"

void range_start(struct thread *thread, struct row *row, struct section_slot *slot) {
    if (LOAD(slot->range_row) || !sink_shows(&row->sink))
        return;
    pthread_mutex_lock(&thread->sections_lock);
    slot->range_began = sink_start_again(&thread->sink, &row->sink);
    STORE(row->start_count, row->start_count + 1);
    pthread_mutex_unlock(&thread->sections_lock);
    slot->range_generation = spool_generation;
    STORE_RELEASE(slot->range_row, row);
}

void range_stop(struct thread *thread, struct section_slot *slot, bool is_unfinished) {
    struct row *row = LOAD(slot->range_row)
                          ? __atomic_exchange_n(&slot->range_row, NULL, __ATOMIC_ACQUIRE)
                          : NULL;
    /* A forked child has no part in its parent's. */
    if (!row || slot->range_generation != spool_generation)
        return;
    pthread_mutex_lock(&row->thread->sections_lock);
    struct closing closing = {
        .thread = row->thread->id,
        .began = slot->range_began,
        .origin = slot->range_began,
        .is_interval = true,
        .is_unfinished = is_unfinished,
        .is_cross_thread = row->thread != thread && !is_unfinished,
        .remaining = row->start_count - 1,
    };
    sink_close(&thread->sink, &row->sink, &closing);
    STORE(row->start_count, closing.remaining);
    pthread_mutex_unlock(&row->thread->sections_lock);
}
