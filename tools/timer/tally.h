/* Updates to a tally in the spool. One thread at a time makes them, in an order that leaves true
 * figures wherever a kill falls. */
#ifndef LAPSE_TIMER_TALLY_H
#define LAPSE_TIMER_TALLY_H

#include "recorder/store/names.h"
#include "recorder/store/spool_writer.h"
#include "support/clock.h"

/* A section's bins. A page enters the spool when the first interval falls in it. */
struct histogram {
    struct spool_histogram *pages[BUCKET_PAGES];
};

extern HIDDEN uint32_t tally_epoch;

/* NULL if memory has run out. */
struct spool_tally *tally_create(enum spool_record_type type, uint32_t thread, uint32_t subject);
void tally_start_over(struct spool_tally *tally, struct histogram *histogram,
                      struct spool_laps *laps);
struct spool_histogram *tally_add_page(const struct spool_tally *tally, struct histogram *histogram,
                                       unsigned page);
void tally_reset_all(void);

ALWAYS_INLINE void keep_order(void) {
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

/* `histogram` and `laps` belong to the tally, and may be NULL. */
ALWAYS_INLINE void tally_apply_reset(struct spool_tally *tally, struct histogram *histogram,
                                     struct spool_laps *laps) {
    if (UNLIKELY(tally->epoch != LOAD_ACQUIRE(tally_epoch)))
        tally_start_over(tally, histogram, laps);
}

/* The interval before this one is binned, because that work need not wait for the clock. */
ALWAYS_INLINE void tally_add_interval(struct spool_tally *tally, struct histogram *histogram,
                                      uint64_t ticks) {
    tally->total += ticks;
    uint64_t last = tally->last;
    tally->last = ticks + 1;
    if (UNLIKELY(!last--))
        return;
    if (UNLIKELY(last < tally->min))
        tally->min = last;
    if (UNLIKELY(last > tally->max))
        tally->max = last;
    if (!histogram)
        return;
    unsigned bucket = bucket_of(last);
    struct spool_histogram *page = histogram->pages[bucket / BUCKETS_PER_PAGE];
    if (LIKELY(page) || (page = tally_add_page(tally, histogram, bucket / BUCKETS_PER_PAGE)))
        page->counts[bucket % BUCKETS_PER_PAGE]++;
}

ALWAYS_INLINE uint64_t tally_begin(struct spool_tally *tally, struct histogram *histogram,
                                   struct spool_laps *laps) {
    tally_apply_reset(tally, histogram, laps);
    tally->calls++;
    uint64_t now = clock_now();
    tally->stamp = now;
    keep_order();
    tally->open = 1;
    return now;
}

/* Returns the interval's length. */
ALWAYS_INLINE uint64_t tally_end(struct spool_tally *tally, struct histogram *histogram,
                                 struct spool_laps *laps) {
    tally_apply_reset(tally, histogram, laps);
    uint64_t now = clock_now();
    uint64_t ticks = ticks_between(tally->stamp, now);
    /* First, so that the interval is never both in the total and still open. */
    tally->stamp = now;
    keep_order();
    tally_add_interval(tally, histogram, ticks);
    keep_order();
    tally->open = 0;
    spool_keep_time(now);
    return ticks;
}

#endif
