/* A tool reading its own spool, with the reader that the `lapse` command uses. Call these in a
 * guard. */
#ifndef LAPSE_CALLS_RESULTS_H
#define LAPSE_CALLS_RESULTS_H

#include "analysis/profile/profile.h"

/* From memory, so that it needs no file. */
bool results_profile(struct profile *profile);
/* On stderr, and on rank 0 only. */
void results_print_table(const struct profile *profile);
/* These return whether the result is in place, and say what to do if not. */
bool results_publish_profile(void);
bool results_publish_trace(void);

#endif
