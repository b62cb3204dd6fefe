/* Reads the "series" of a profile's JSON. */
#ifndef LAPSE_ANALYSIS_PROFILE_SERIES_READ_H
#define LAPSE_ANALYSIS_PROFILE_SERIES_READ_H

#include "analysis/profile/profile.h"

/* One element. Its node is left as a place in the file. False if it is not valid. */
bool series_read(struct profile *profile, const cJSON *object);

#endif
