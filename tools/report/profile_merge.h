/* Adds profiles together: first the processes of each rank, then the ranks in rising order. */
#ifndef LAPSE_REPORT_PROFILE_MERGE_H
#define LAPSE_REPORT_PROFILE_MERGE_H

#include "report/profile.h"

/* `into` may be empty. Without memory these return false, and `into` can only be freed. */
bool profile_add_process(struct profile *into, const struct profile *process);
bool profile_add_rank(struct profile *into, const struct profile *rank);

#endif
