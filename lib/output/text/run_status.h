/* What a run's processes are doing now, or were doing when they died. */
#ifndef LAPSE_OUTPUT_TEXT_RUN_STATUS_H
#define LAPSE_OUTPUT_TEXT_RUN_STATUS_H

#include "analysis/run/run_files.h"

/* Unless `all`, a large job's processes are only summed up. Says what is wrong and returns false.
 */
bool run_print_status(struct run *run, bool all, FILE *out);

#endif
