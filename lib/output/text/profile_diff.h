/* What changed between two runs. Times are compared for a mean rank, and regions by name. */
#ifndef LAPSE_OUTPUT_TEXT_PROFILE_DIFF_H
#define LAPSE_OUTPUT_TEXT_PROFILE_DIFF_H

#include "analysis/profile/profile.h"

struct diff_rules {
    /* A row is ignored if it is under this percentage of the wall time, or under a millisecond, in
     * both runs. With 0, none is. */
    double least_percent;
    double fail_percent; /* INFINITY for no limit */
    bool all;            /* list every change, not only the largest */
};

struct diff_verdict {
    size_t slowdowns; /* rows, and the wall time, that grew by more than fail_percent */
    size_t shared;    /* rows that both runs have */
    size_t lost;      /* rows that only the old run has */
};

/* False without memory. */
bool profile_print_diff(const struct profile *old, const struct profile *current,
                        struct diff_rules rules, struct diff_verdict *verdict, FILE *out);

#endif
