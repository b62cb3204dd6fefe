/* Reads a run's profile, and fills its by_rank. */
#ifndef LAPSE_ANALYSIS_RUN_RUN_BY_RANK_H
#define LAPSE_ANALYSIS_RUN_RUN_BY_RANK_H

#include "analysis/run/run_profile.h"

/* As run_read_profile. Unless `keeps_all`, a large run keeps only the rows that are largest or most
 * uneven. A saved report keeps what it has. */
bool run_read_by_rank(struct profile *profile, struct run *run, bool keeps_all);

#endif
