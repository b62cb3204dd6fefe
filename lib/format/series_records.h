/* The spool's records of how figures changed over a run. Each has a fixed number of points.
 *
 * A point's key counts laps, or units of time. Keys are multiples of a stride, which doubles when
 * the points run out, and a key's point is points[key % SERIES_POINTS]. As that number is odd, a
 * new point then replaces one that the doubled stride skips. Nothing ever moves, so a kill at any
 * moment leaves true points. Figures are running totals, which stay true without their neighbours.
 */
#ifndef LAPSE_FORMAT_SERIES_RECORDS_H
#define LAPSE_FORMAT_SERIES_RECORDS_H

#include "format/spool_format.h"

enum {
    RECORD_LAP_SERIES = RECORDS_OF_SERIES, /* spool_lap_series */
    RECORD_TIME_SERIES,                    /* spool_time_series */
};

enum {
    SERIES_POINTS = 63,
    SERIES_UNITS_PER_SECOND = 128
};

/* The least power of two at which `key` has a point. */
static inline uint64_t series_stride(uint64_t key) {
    return key < SERIES_POINTS ? 1 : UINT64_C(2) << (63 - __builtin_clzll(key / SERIES_POINTS));
}

/* A sample of the process wakes Lapse's thread, which may take a CPU from the program. So a run's
 * first seconds get fewer than they have points. */
static inline uint64_t series_process_stride(uint64_t key) {
    uint64_t stride = series_stride(key);
    return stride == 1 ? 4 : stride < 8 ? 8 : stride;
}

/* The first key that is greater than `at`, by either stride. */
static inline uint64_t series_key_after(uint64_t at, uint64_t (*stride_at)(uint64_t key)) {
    uint64_t next = (at | (stride_at(at) - 1)) + 1;
    return ((next - 1) | (stride_at(next) - 1)) + 1;
}

/* The laps from one key up to the next. */
struct spool_lap_point {
    uint64_t number; /* 1 + its key, which counts the laps before it; 0 if it is not in use */
    uint64_t ticks_before;
    uint64_t began;
    int64_t iteration;
    uint64_t min, max;
    uint64_t slowest; /* the laps before the one that took `max` */
};

/* One thread's ended laps of a node. */
struct spool_lap_series {
    struct spool_record record;
    uint32_t thread, node;
    uint64_t epoch;
    uint64_t count, ticks;
    uint64_t next_key; /* the writer's own, as is `open` */
    uint64_t open;
    struct spool_lap_point points[SERIES_POINTS];
};

enum series_source {
    SERIES_OF_NODE = 1, /* subject is a node. count: ended calls; value: their ticks */
    SERIES_OF_SECTION,  /* the same, for a name's outermost calls */
    SERIES_OF_COUNTER,  /* count: values given; value: the last, as a double */
    SERIES_OF_SPACE,    /* value: live bytes */
    SERIES_OF_PROCESS,  /* count: 1 + nanoseconds without a CPU, or 0; value: resident bytes */
};

/* The first sample that was taken `key` units of time, or more, after the header's epoch_tick. */
struct spool_sample {
    uint64_t key; /* 0 if it is not in use */
    uint64_t count, value;
};

/* Samples of one other record, or of the process. The writer may give it to another subject. */
struct spool_time_series {
    struct spool_record record;
    uint32_t source; /* enum series_source; 0 while it changes */
    uint32_t thread, subject;
    uint32_t epoch;
    struct spool_sample samples[SERIES_POINTS];
};

#endif
