/* A tool reading its own spool, with the reader that the `lapse` command uses. Each is about the
 * tool's own content, and suits the member of struct recorder_tool that it is named after. */
#ifndef LAPSE_RECORDING_RESULTS_H
#define LAPSE_RECORDING_RESULTS_H

#include <lapse/types.h>
#include <stdbool.h>

/* On stderr, and on rank 0 only. */
void results_report(void);
bool results_query(const char *name, lapse_figures *figures);
/* These return whether the result is in place, and say what to do if not. */
bool results_publish_profile(void);
bool results_publish_trace(void);

#endif
