/* The timeline of a whole run. Files are streamed one at a time, so memory stays flat. */
#ifndef LAPSE_ANALYSIS_RUN_RUN_TIMELINE_H
#define LAPSE_ANALYSIS_RUN_RUN_TIMELINE_H

#include "analysis/run/run_files.h"
#include "analysis/run/timeline_filter.h"

bool run_has_timeline(const struct run *run, bool gpu_counts);
/* Sends what `cut` keeps of the run to `sink`, closes that, and sets the cut's origin and counts.
 * Names the ranks that are missing, and goes on without a file that cannot be read. `progress` may
 * be NULL. False, with errno set, if the sink fails or memory runs out. */
bool run_send_timeline(const struct run *run, struct timeline_cut *cut, struct timeline_sink *sink,
                       void (*progress)(double fraction));

#endif
