/* The figures of one process that follow from its rows: self times, overhead, time not covered. */
#ifndef LAPSE_ANALYSIS_PROFILE_PROFILE_TOTALS_H
#define LAPSE_ANALYSIS_PROFILE_PROFILE_TOTALS_H

#include "analysis/profile/profile.h"

/* `thread_numbers` maps the spool's ids to the profile's threads, from 1. False without memory. */
bool profile_find_totals(struct profile *profile, const struct spool *spool,
                         const struct map *thread_numbers);

#endif
