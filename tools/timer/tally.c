#include "timer/tally.h"

#include "recorder/store/memory_spaces.h"
#include "recorder/store/spool_writer.h"

#include <string.h>

uint32_t tally_epoch;

struct spool_tally *tally_create(enum spool_record_type type, uint32_t thread, uint32_t subject) {
    struct spool_tally tally = {
        .epoch = LOAD(tally_epoch), .min = UINT64_MAX, .thread = thread, .subject = subject};
    return spool_add(type, &tally, sizeof tally, true);
}

COLD void tally_start_over(struct spool_tally *tally, struct histogram *histogram,
                           struct spool_laps *laps) {
    uint32_t epoch = LOAD_ACQUIRE(tally_epoch);
    uint64_t reset_tick = LOAD(spool_head->epoch_tick);
    tally->stamp = tally->stamp > reset_tick ? tally->stamp : reset_tick;
    tally->calls = tally->open;
    tally->range_starts = tally->range_starts ? tally->open * reset_tick : 0;
    tally->min = UINT64_MAX;
    tally->total = tally->last = tally->max = tally->nested = 0;
    tally->unfinished = tally->unmatched = tally->cross_thread = tally->bytes = 0;
    for (size_t page = 0; histogram && page < BUCKET_PAGES; page++)
        if (histogram->pages[page])
            memset(histogram->pages[page]->counts, 0, sizeof histogram->pages[page]->counts);
    if (laps)
        laps->count = 0;
    keep_order();
    tally->epoch = epoch;
}

COLD struct spool_histogram *tally_add_page(const struct spool_tally *tally,
                                            struct histogram *histogram, unsigned page) {
    struct spool_histogram bins = {
        .thread = tally->thread, .name = tally->subject, .first_bucket = page * BUCKETS_PER_PAGE};
    return histogram->pages[page] = spool_add(RECORD_HISTOGRAM, &bins, sizeof bins, true);
}

/* Each tally clears itself when it is next used, so no thread writes to another's. */
void tally_reset_all(void) {
    memory_lock();
    STORE(spool_head->epoch_tick, clock_now());
    STORE_RELEASE(spool_head->epoch, tally_epoch + 1);
    STORE_RELEASE(tally_epoch, tally_epoch + 1);
    STORE(spool_head->unmatched_ends, 0);
    STORE(spool_head->folded, 0);
    STORE(spool_head->slow_ticks, 0);
    memory_reset_peaks();
    memory_unlock();
}
