/* Diffs, scaling and sets of runs as JSON. docs/comparing.md has the keys. These return false or
 * NULL without memory, or if the file refuses a write. */
#ifndef LAPSE_OUTPUT_JSON_COMPARISON_JSON_H
#define LAPSE_OUTPUT_JSON_COMPARISON_JSON_H

#include "analysis/compare/gate.h"
#include "analysis/compare/scaling.h"

bool diff_write_json(const struct diff *diff, const struct gate *gate, FILE *out);
cJSON *scaling_to_json(const struct scaling *scaling, size_t most_rows);
/* The last run's profile, with the others inside it. */
bool run_set_write_json(const struct run_set *set, FILE *out);

#endif
