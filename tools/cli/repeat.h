/* `lapse run --repeat`. */
#ifndef LAPSE_CLI_REPEAT_H
#define LAPSE_CLI_REPEAT_H

#include "cli/job.h"
#include "cli/run_results.h"

/* Leaves `count` as it is if `flag` is NULL. Says what is wrong and returns false. */
bool repeat_count(const char *flag, const struct identity *self, int32_t *count);
/* Runs the command until one run fails or records nothing, prints the report, and returns the last
 * job. It fills in the status and the note of `results`, whose id is the base of the set's. */
struct job repeat_job(char **command, int32_t count, bool records, struct run_results results);

#endif
