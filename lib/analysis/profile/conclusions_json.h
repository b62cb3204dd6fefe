/* The findings, the verdict and the MPI figures in a profile's JSON. */
#ifndef LAPSE_ANALYSIS_PROFILE_CONCLUSIONS_JSON_H
#define LAPSE_ANALYSIS_PROFILE_CONCLUSIONS_JSON_H

#include "analysis/profile/profile.h"
#include "analysis/spool/json_fields.h"

extern const struct json_field mpi_rank_fields[], traffic_fields[];

/* NULL without memory. */
cJSON *finding_to_json(const struct finding *finding);

/* For profile_keys. */
bool findings_read(struct profile *profile, const cJSON *value);
bool findings_write(const struct profile *profile, cJSON *top);
bool verdict_read(struct profile *profile, const cJSON *value);
bool verdict_write(const struct profile *profile, cJSON *top);
bool efficiency_write(const struct profile *profile, cJSON *top);
bool mpi_rank_read(struct profile *profile, const cJSON *value);
bool traffic_read(struct profile *profile, const cJSON *value);

#endif
