/* How long steps take just now, and the counters' latest values, for `lapse status`. */
#ifndef LAPSE_ANALYSIS_PROFILE_LATEST_H
#define LAPSE_ANALYSIS_PROFILE_LATEST_H

#include "analysis/profile/rows.h"

/* Over the processes that have it. */
struct latest {
    const char *name;    /* from profile_text; for laps, their parent's */
    enum name_kind kind; /* KIND_LAP, KIND_COUNTER, or that of a row whose calls are the steps */
    bool is_pace;        /* the time from one call to the next */
    struct spread value; /* seconds, or the counter's; by rank */
    double sum;
    struct spread iteration; /* of the last lap that ended */
};

typedef VECTOR(struct latest) latest_list;

/* Adds `from` under this name. The list stays bounded. False without memory. */
bool latest_join(latest_list *list, const struct latest *from, const char *name);

#endif
