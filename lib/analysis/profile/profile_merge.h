/* Adds profiles together: first the processes of each rank, then the ranks in rising order. */
#ifndef LAPSE_ANALYSIS_PROFILE_PROFILE_MERGE_H
#define LAPSE_ANALYSIS_PROFILE_PROFILE_MERGE_H

#include "analysis/profile/profile.h"

/* `into` may be empty. Without memory these return false, and `into` can only be freed. */
bool profile_add_process(struct profile *into, const struct profile *process);
bool profile_add_rank(struct profile *into, const struct profile *rank);
/* Joins what the GPU tool and the timer recorded of one process. */
bool profile_add_gpu(struct profile *into, const struct profile *gpu);

#endif
