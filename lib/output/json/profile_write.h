/* A profile as JSON. docs/profile-format.md describes it. */
#ifndef LAPSE_OUTPUT_JSON_PROFILE_WRITE_H
#define LAPSE_OUTPUT_JSON_PROFILE_WRITE_H

#include "analysis/profile/profile.h"

/* False, with errno set, if memory ran out or the file refused a write. */
bool profile_write_json(const struct profile *profile, FILE *out);
/* The same without the closing brace, so that more keys can follow. */
bool profile_write_open_json(const struct profile *profile, FILE *out);
/* The member "threads", from the comma before it up to its closing bracket. */
bool profile_write_threads(const struct profile *profile, FILE *out);
/* Writes an array's element on a line of its own, and deletes it. */
bool json_write_element(cJSON *element, bool is_first, FILE *out);

#endif
