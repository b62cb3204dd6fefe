/* What a run's processes are doing now, or were doing when they died. */
#ifndef LAPSE_OUTPUT_TEXT_RUN_STATUS_H
#define LAPSE_OUTPUT_TEXT_RUN_STATUS_H

#include "analysis/profile/profile.h"
#include "analysis/run/run_files.h"

/* A profile with no tables. Says what is wrong and returns false. */
bool run_read_status(struct profile *profile, struct run *run);
/* Unless `all`, a large job is summed up to fit a screen. */
void status_print(const struct profile *profile, bool all, FILE *out);

#endif
