/* What a report concludes from its figures. analysis/findings computes these. */
#ifndef LAPSE_ANALYSIS_PROFILE_FINDING_H
#define LAPSE_ANALYSIS_PROFILE_FINDING_H

#include "support/vector.h"

#include <stdint.h>

typedef VECTOR(int32_t) rank_list;

/* Its texts are the profile's. */
struct finding {
    const char *kind; /* as in the JSON, such as "imbalance" */
    const char *name; /* of a row, or NULL */
    const char *text; /* whole sentences, fit for a terminal */
    rank_list ranks;  /* rising */
    double gain_s;    /* the most wall time that a cure could win; 0 if that is not known */
};

#endif
