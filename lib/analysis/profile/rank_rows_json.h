/* A profile's rank_rows as JSON. docs/profile-format.md has the keys. */
#ifndef LAPSE_ANALYSIS_PROFILE_RANK_ROWS_JSON_H
#define LAPSE_ANALYSIS_PROFILE_RANK_ROWS_JSON_H

#include "analysis/profile/profile.h"

#define RANK_ROWS_KEY "by_rank"

/* Reads one element of the array. False if it is not valid, or without memory. */
bool rank_rows_read_part(struct profile *profile, const cJSON *object);
/* Writes a comma, the key and the array; or nothing, if there are no parts. */
bool rank_rows_write(const struct profile *profile, FILE *out);

#endif
