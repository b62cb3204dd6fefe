/* How a figure changed over a run, in a bounded number of points. */
#ifndef LAPSE_ANALYSIS_PROFILE_SERIES_H
#define LAPSE_ANALYSIS_PROFILE_SERIES_H

#include "analysis/profile/rows.h"
#include "format/series_records.h"

/* The names of the two series of KIND_PROCESS. */
#define SERIES_RESIDENT "resident memory"
#define SERIES_CPU_WAIT "waiting for a CPU"

struct point {
    double count; /* of laps, calls or samples; 0 if the point has no data */
    double sum;
    double min, max; /* of single laps; otherwise of the points that were merged */
    /* Of laps only. */
    double iteration, start_s; /* of the first */
    double slowest;            /* the laps before the one that took `max` */
};

/* Point i begins at i * width: in laps for KIND_LAP, and otherwise in seconds. */
struct series {
    const char *name; /* from profile_text; for laps, their parent's */
    enum name_kind kind;
    uint32_t node; /* a row of PROFILE_NODES, or NO_ROW */
    int32_t ranks;
    double width; /* a power of two */
    size_t length;
    struct point points[SERIES_POINTS];
};

typedef VECTOR(struct series) series_list;

/* Is it of laps or calls, so that its sums are seconds? */
static inline bool series_is_timed(const struct series *series) {
    return series->kind != KIND_COUNTER && series->kind != KIND_SPACE &&
           series->kind != KIND_PROCESS;
}

static inline bool series_is_of_calls(const struct series *series) {
    return series_is_timed(series) && series->kind != KIND_LAP;
}

/* NAN if it has no data. */
double point_mean(const struct point *point);
void point_add(struct point *into, const struct point *from);
/* All its points as one. */
struct point series_whole(const struct series *series);
/* The points of a series over time whose middles lie between these times, as one. */
struct point series_between(const struct series *series, double from_s, double to_s);
size_t series_filled(const struct series *series);
/* "s", "bytes", "share" or "". */
const char *series_unit(const struct series *series);

/* NULL if there is none. */
struct series *series_find(const series_list *list, const char *name, enum name_kind kind,
                           uint32_t node);

enum series_joining {
    SERIES_OF_NEW_RANK,
    SERIES_OF_NEW_THREAD,
    /* Each counts time from its own start, so the one with more data is kept. */
    SERIES_OF_NEW_PROCESS
};

/* Adds `from` under this name and node. The list stays bounded: once it is full, other names are
 * left out. False without memory. */
bool series_join(series_list *list, const struct series *from, const char *name, uint32_t node,
                 enum series_joining joining);

#endif
