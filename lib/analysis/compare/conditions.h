/* What a set of runs ran with, and how the machine treated it. */
#ifndef LAPSE_ANALYSIS_COMPARE_CONDITIONS_H
#define LAPSE_ANALYSIS_COMPARE_CONDITIONS_H

#include "analysis/compare/run_set.h"
#include "support/display.h"

struct conditions {
    int32_t ranks;
    int32_t threads;   /* of the rank with the most */
    double cpu_speed;  /* of the run with the most; 0 if it is not known */
    double wait_share; /* of its wall time that a typical run waited for a CPU */
    double delay_s;    /* the most that this can have cost the run that waited least */
    bool is_parallel;  /* one thread's wait for a CPU can hold up another */
};

struct conditions conditions_of(const struct run_set *set);
/* Of the process that waited most. */
double run_wait_share(const struct profile *run);
/* NULL if the run has no such metadata. */
const char *run_metadata(const struct profile *run, const char *key);
/* When it began, in local time. Empty if that is not known. */
struct cell run_date(const struct profile *run);

#endif
