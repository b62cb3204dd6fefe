/* Whether runs are fit to be judged. A gate must not pass on what it has not seen. */
#ifndef LAPSE_ANALYSIS_COMPARE_SOUNDNESS_H
#define LAPSE_ANALYSIS_COMPARE_SOUNDNESS_H

#include "analysis/profile/profile.h"

/* What the run lacks, as the end of a sentence that begins with "the run". NULL if nothing. */
const char *run_shortfall(const struct profile *run);
/* Whether both were read from one run's files, or from a report that was saved of them. */
bool runs_are_one(const struct profile *a, const struct profile *b);

#endif
