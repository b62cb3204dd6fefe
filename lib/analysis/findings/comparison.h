/* Ranks that are compared with each other, and the findings about them. Each function returns false
 * without memory. */
#ifndef LAPSE_ANALYSIS_FINDINGS_COMPARISON_H
#define LAPSE_ANALYSIS_FINDINGS_COMPARISON_H

#include "analysis/findings/census.h"

/* A finding must be worth this much of the run, and no less than this time. */
#define LEAST_SHARE 0.05
#define LEAST_SECONDS 0.01

struct comparison {
    struct profile *profile;
    const struct census *census;
    VECTOR(const struct census_rank *) ranks; /* rising; two or more */
    bool is_whole_job;
};

/* For ranks that all have MPI figures. It may drop ranks that turn out to have another job. */
bool imbalance_find(struct comparison *comparison);
bool spread_find(const struct comparison *comparison, const char *why_no_blame);

#endif
