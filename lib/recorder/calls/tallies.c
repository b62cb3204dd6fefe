#include "recorder/calls/tallies.h"

#include "recorder/calls/lap_series.h"
#include "recorder/store/lock.h"
#include "recorder/store/records.h"
#include "support/clock.h"

#include <string.h>

/* NULL once the ring has been gone round. */
static struct spool_bins *next_of(const struct section_tally *tally,
                                  const struct spool_bins *bins) {
    return bins->next == (uintptr_t)tally->bins ? NULL : (struct spool_bins *)(uintptr_t)bins->next;
}

/* A record lies around the first interval that needs it, so most sections need only one. */
COLD static struct spool_bins *add_bins(struct section_tally *tally, uint64_t bucket) {
    const struct spool_figures *figures = &tally->figures.common;
    struct spool_bins empty = {.thread = figures->thread,
                               .name = figures->subject,
                               .first_bucket = ticks_between(BINS_PER_RECORD / 2, bucket)};
    record_lock();
    struct spool_bins *bins = records_add(RECORD_BINS, &empty, sizeof empty, true);
    if (bins) {
        struct spool_bins *before = tally->bins ? tally->bins : bins;
        bins->next = before->next;
        before->next = (uintptr_t)bins;
        tally->bins = bins;
    }
    record_unlock();
    return bins;
}

ALWAYS_INLINE bool has_room(const struct spool_bins *bins, uint64_t bucket) {
    uint64_t at = bucket - bins->first_bucket;
    return LIKELY(at < BINS_PER_RECORD) && LIKELY(bins->counts[at] < UINT32_MAX);
}

ALWAYS_INLINE void count_in(ptrdiff_t mirror, struct spool_bins *bins, uint64_t bucket) {
    uint32_t *count = &bins->counts[bucket - bins->first_bucket];
    RECORD_SET(mirror, *count, *count + 1);
}

/* Those from `at` on. The ring turns to each record that is used. */
NOINLINE static void bin_anywhere(struct section_tally *tally, size_t at) {
    for (; at < UNBINNED_INTERVALS; at++) {
        uint64_t bucket = tally->figures.unbinned[at];
        struct spool_bins *bins = tally->bins;
        while (bins && !has_room(bins, bucket))
            bins = next_of(tally, bins);
        if (bins || (bins = add_bins(tally, bucket)))
            count_in(spool_mirror, tally->bins = bins, bucket);
    }
}

EVENT_PATH void section_bin_intervals(struct section_tally *tally) {
    const ptrdiff_t mirror = spool_mirror;
    /* First, so that a kill leaves none of them counted twice. */
    RECORD_SET(mirror, tally->figures.unbinned_count, 0);
    if (!spool_has(SPOOL_TIMER))
        return;
    struct spool_bins *bins = tally->bins;
#pragma GCC unroll 8
    for (size_t at = 0; at < UNBINNED_INTERVALS; at++) {
        uint64_t bucket = tally->figures.unbinned[at];
        if (UNLIKELY(!bins) || !has_room(bins, bucket)) {
            bin_anywhere(tally, at);
            return;
        }
        count_in(mirror, bins, bucket);
    }
}

static void set_lap(struct spool_lap *lap, int64_t iteration, uint64_t ticks) {
    SPOOL_SET(lap->iteration, iteration);
    SPOOL_SET(lap->ticks, ticks);
}

void node_add_lap(struct node_tally *node, int64_t iteration, uint64_t now, uint64_t ticks) {
    struct spool_laps *laps = node->laps;
    lap_series_add(laps, iteration, now - ticks, ticks);
    if (laps->count < LAPS_AT_EACH_END)
        set_lap(&laps->first[laps->count], iteration, ticks);
    set_lap(&laps->last[laps->count % LAPS_AT_EACH_END], iteration, ticks);
    struct spool_lap *quickest = &laps->slowest[laps->count < LAPS_SLOWEST ? laps->count : 0];
    for (size_t i = 1; laps->count >= LAPS_SLOWEST && i < LAPS_SLOWEST; i++)
        if (laps->slowest[i].ticks < quickest->ticks)
            quickest = &laps->slowest[i];
    if (laps->count < LAPS_SLOWEST || ticks > quickest->ticks)
        set_lap(quickest, iteration, ticks);
    SPOOL_SET(laps->count, laps->count + 1);
}

/* The epoch comes last: until then a reader takes all these for zero. */
static void start_over(struct spool_figures *figures) {
    SPOOL_SET(figures->calls, figures->open);
    SPOOL_SET(figures->total, 0);
    SPOOL_SET(figures->min, UINT64_MAX);
    SPOOL_SET(figures->max, 0);
    SPOOL_SET(figures->epoch, (uint32_t)LOAD(spool_head->epoch));
}

void node_start_over(struct node_tally *node) {
    SPOOL_SET(node->figures.bytes, 0);
    SPOOL_SET(node->figures.unfinished, 0);
    if (node->flags & TALLY_HAS_LAPS) {
        SPOOL_SET(node->laps->count, 0);
        lap_series_start_over(node->laps);
    }
    if (node->figures.common.open)
        node->flags |= TALLY_SPANS_RESET;
    start_over(&node->figures.common);
}

void section_start_over(struct section_tally *tally) {
    struct spool_section_figures *figures = &tally->figures;
    size_t size = offsetof(struct spool_section_figures, flags) - sizeof figures->common;
    record_mirror(spool_mirror, memset((char *)figures + sizeof figures->common, 0, size), size);
    for (struct spool_bins *bins = tally->bins; bins; bins = next_of(tally, bins))
        record_mirror(spool_mirror, memset(bins->counts, 0, sizeof bins->counts),
                      sizeof bins->counts);
    SPOOL_SET(figures->common.stamp, since_reset(figures->common.stamp));
    start_over(&figures->common);
}
