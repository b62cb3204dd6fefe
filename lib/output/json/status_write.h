/* What `lapse status` shows, as JSON. docs/status.md describes it. */
#ifndef LAPSE_OUTPUT_JSON_STATUS_WRITE_H
#define LAPSE_OUTPUT_JSON_STATUS_WRITE_H

#include "analysis/profile/profile.h"

/* False, with errno set, if memory ran out or the file refused a write. */
bool status_write_json(const struct profile *profile, FILE *out);

#endif
