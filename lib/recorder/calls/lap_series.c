#include "recorder/calls/lap_series.h"

#include "recorder/store/records.h"

enum {
    MOST_LAP_SERIES = 256 /* of all threads */
};

static unsigned series_count;

struct spool_laps *lap_tally_add(uint32_t thread, uint32_t node) {
    /* Static, as the calling thread's stack may be small. */
    static struct spool_lap_series empty;
    struct lap_tally tally = {.laps = {.thread = thread, .node = node}};
    if (series_count < MOST_LAP_SERIES) {
        series_count++;
        empty.thread = thread;
        empty.node = node;
        empty.epoch = LOAD(spool_head->epoch);
        tally.series = records_add(RECORD_LAP_SERIES, &empty, sizeof empty, true);
    }
    return records_add(RECORD_LAPS, &tally, sizeof tally, true);
}

void lap_series_start_over(struct spool_laps *laps) {
    struct spool_lap_series *series = ((struct lap_tally *)laps)->series;
    if (!series)
        return;
    SPOOL_SET(series->count, 0);
    SPOOL_SET(series->ticks, 0);
    STORE(series->next_key, 0);
    for (size_t at = 0; at < SERIES_POINTS; at++)
        SPOOL_SET(series->points[at].number, 0);
    SPOOL_SET(series->epoch, LOAD(spool_head->epoch));
}

void lap_series_forget(void) {
    series_count = 0;
}

/* The point before it takes over its laps. Doing this twice changes nothing. */
static void give_up(struct spool_lap_series *series, struct spool_lap_point *point) {
    uint64_t key = point->number - 1;
    struct spool_lap_point *before = &series->points[(key & (key - 1)) % SERIES_POINTS];
    if (point->min < before->min)
        SPOOL_SET(before->min, point->min);
    if (point->max > before->max) {
        SPOOL_SET(before->slowest, point->slowest);
        SPOOL_SET(before->max, point->max);
    }
    SPOOL_SET(point->number, 0);
}

COLD void lap_series_open_point(struct spool_lap_series *series, int64_t iteration,
                                uint64_t began) {
    uint64_t key = series->count;
    struct spool_lap_point *point = &series->points[key % SERIES_POINTS];
    if (point->number && point->number != key + 1)
        give_up(series, point);
    SPOOL_SET(point->ticks_before, series->ticks);
    SPOOL_SET(point->began, began);
    SPOOL_SET(point->iteration, iteration);
    SPOOL_SET(point->min, UINT64_MAX);
    SPOOL_SET(point->max, 0);
    SPOOL_SET(point->slowest, key);
    SPOOL_SET(point->number, key + 1);
    STORE(series->open, key % SERIES_POINTS);
    STORE(series->next_key, series_key_after(key, series_stride));
}
