/* Finds steps that became slower, for a stretch or for good. */
#ifndef LAPSE_ANALYSIS_FINDINGS_SLOWDOWN_H
#define LAPSE_ANALYSIS_FINDINGS_SLOWDOWN_H

#include "analysis/findings/trend.h"

/* Seconds since the rank began. */
struct period {
    double from_s, to_s;
};

/* The greatest one of a rank. Its texts are not its own. */
struct slowdown {
    int32_t rank;
    const char *name;
    enum name_kind kind;
    bool is_pace; /* of the time between calls */
    bool has_mpi;
    double main_cpu_wait_s; /* over the whole run; 0 if it is not known */
    struct trend trend;
    struct period usual, slow;
    /* The slow laps: the program's own numbers if those rise, and else counted from 0. */
    double first_lap, last_lap;
    const char *cause; /* a smaller row that has most of the lost time, or NULL */
    bool cause_is_mpi;
};

typedef VECTOR(struct slowdown) slowdown_list;

/* Takes one rank's own profile, and keeps the texts in `texts`. False without memory. */
bool slowdown_add_rank(slowdown_list *list, struct texts *texts, const struct profile *rank);
/* Adds a `slowdown` finding for each name, to the profile of those ranks. False without memory. */
bool slowdown_report(struct profile *profile, const slowdown_list *list);
/* Both, for the profile of one process. */
bool slowdown_find(struct profile *profile);

#endif
