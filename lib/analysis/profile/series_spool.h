/* Makes a profile's series from a spool's records. */
#ifndef LAPSE_ANALYSIS_PROFILE_SERIES_SPOOL_H
#define LAPSE_ANALYSIS_PROFILE_SERIES_SPOOL_H

#include "analysis/profile/profile.h"

/* The profile has its rows and their self times. `row_of_node` gives the row in PROFILE_NODES for a
 * node's id, or NO_ROW. False without memory. */
bool series_from_spool(struct profile *profile, const struct spool *spool,
                       uint32_t (*row_of_node)(const void *context, uint32_t id),
                       const void *context);

#endif
