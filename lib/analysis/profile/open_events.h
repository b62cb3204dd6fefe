/* What is open in a spool of events, for a process that has no timer. */
#ifndef LAPSE_ANALYSIS_PROFILE_OPEN_EVENTS_H
#define LAPSE_ANALYSIS_PROFILE_OPEN_EVENTS_H

#include "analysis/profile/profile.h"

/* A profile with the process, its threads and their open spans. Says what is wrong and returns
 * false. */
bool profile_from_open_events(struct profile *profile, const char *spool_path);

#endif
