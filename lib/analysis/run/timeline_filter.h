/* Makes one timeline of many processes: a common clock, distinct pids, and only the chosen ranks
 * and times. */
#ifndef LAPSE_ANALYSIS_RUN_TIMELINE_FILTER_H
#define LAPSE_ANALYSIS_RUN_TIMELINE_FILTER_H

#include "analysis/spool/timeline.h"

struct rank_range {
    int32_t first, last;
};

struct timeline_cut {
    int64_t origin_unix_ns;          /* time 0 */
    int64_t from_ns, to_ns;          /* since the origin */
    VECTOR(struct rank_range) ranks; /* none: all */
    void (*pulse)(void *context);    /* called now and then while events pass; or NULL */
    void *context;
    /* What the filter has met. */
    uint64_t processes, unfinished_processes, dropped_events, kept_events;
    int64_t latest_ns;
};

bool timeline_cut_has_rank(const struct timeline_cut *cut, int32_t rank);
/* Closing it closes `next`. `cut` is borrowed until then. NULL without memory. */
struct timeline_sink *timeline_filter_open(struct timeline_cut *cut, struct timeline_sink *next);

#endif
