/* Keeps a lap node's series; format/series_records.h has the scheme. */
#ifndef LAPSE_RECORDER_CALLS_LAP_SERIES_H
#define LAPSE_RECORDER_CALLS_LAP_SERIES_H

#include "format/series_records.h"
#include "recorder/store/header.h"

/* The record of a node's laps. */
struct lap_tally {
    struct spool_laps laps;
    struct spool_lap_series *series; /* or NULL */
};

/* With the record lock. NULL if memory has run out. */
struct spool_laps *lap_tally_add(uint32_t thread, uint32_t node);
void lap_series_start_over(struct spool_laps *laps);
/* In a forked child. */
void lap_series_forget(void);

void lap_series_open_point(struct spool_lap_series *series, int64_t iteration, uint64_t began);

ALWAYS_INLINE void lap_series_add(struct spool_laps *laps, int64_t iteration, uint64_t began,
                                  uint64_t ticks) {
    struct spool_lap_series *series = ((struct lap_tally *)laps)->series;
    if (UNLIKELY(!series))
        return;
    const ptrdiff_t mirror = spool_mirror;
    uint64_t count = series->count;
    if (UNLIKELY(count == series->next_key))
        lap_series_open_point(series, iteration, began);
    struct spool_lap_point *point = &series->points[series->open];
    if (UNLIKELY(ticks < point->min))
        RECORD_SET(mirror, point->min, ticks);
    if (UNLIKELY(ticks > point->max)) {
        RECORD_SET(mirror, point->slowest, count);
        RECORD_SET(mirror, point->max, ticks);
    }
    RECORD_SET(mirror, series->ticks, series->ticks + ticks);
    RECORD_SET(mirror, series->count, count + 1);
}

#endif
