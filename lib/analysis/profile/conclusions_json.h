/* The findings, the verdict, the missing ranks and the MPI figures in a profile's JSON. */
#ifndef LAPSE_ANALYSIS_PROFILE_CONCLUSIONS_JSON_H
#define LAPSE_ANALYSIS_PROFILE_CONCLUSIONS_JSON_H

#include "analysis/profile/profile.h"
#include "analysis/spool/json_fields.h"

extern const struct json_field mpi_rank_fields[], traffic_fields[];

/* NULL without memory. */
cJSON *finding_to_json(const struct finding *finding);

/* Takes a top-level key's value, or one element of it. False if it is one of these and not valid.
 */
bool conclusions_read(struct profile *profile, const char *key, const cJSON *value);
/* Adds all but the long arrays, which the writer streams. False without memory. */
bool conclusions_write(const struct profile *profile, cJSON *top);

#endif
