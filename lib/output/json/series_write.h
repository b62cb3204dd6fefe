/* Writes the "series" of a profile's JSON. */
#ifndef LAPSE_OUTPUT_JSON_SERIES_WRITE_H
#define LAPSE_OUTPUT_JSON_SERIES_WRITE_H

#include "analysis/profile/profile.h"

/* NULL without memory. */
cJSON *series_to_json(const struct series *series);

#endif
