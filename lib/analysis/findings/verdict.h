/* Says whether an unfinished job goes on, and if not, whom it waits for. */
#ifndef LAPSE_ANALYSIS_FINDINGS_VERDICT_H
#define LAPSE_ANALYSIS_FINDINGS_VERDICT_H

#include "analysis/profile/profile.h"

/* Sets profile->verdict from the snapshots. False without memory. */
bool verdict_find(struct profile *profile);

#endif
