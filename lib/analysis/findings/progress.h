/* How far a process has come: its steps and counters as they are now. */
#ifndef LAPSE_ANALYSIS_FINDINGS_PROGRESS_H
#define LAPSE_ANALYSIS_FINDINGS_PROGRESS_H

#include "analysis/profile/profile.h"

/* Fills `latest` in the profile of one process, from its tables and series. False without memory.
 */
bool progress_find(struct profile *profile);

#endif
