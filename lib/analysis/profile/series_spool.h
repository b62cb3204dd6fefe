/* Makes a profile's series from a spool's records. */
#ifndef LAPSE_ANALYSIS_PROFILE_SERIES_SPOOL_H
#define LAPSE_ANALYSIS_PROFILE_SERIES_SPOOL_H

#include "analysis/profile/spool_nodes.h"

/* The profile has its rows and their self times. False without memory. */
bool series_from_spool(struct spool_nodes *nodes);

#endif
