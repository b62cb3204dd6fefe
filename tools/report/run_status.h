/* What a run's processes are doing now, or were doing when they died. */
#ifndef LAPSE_REPORT_RUN_STATUS_H
#define LAPSE_REPORT_RUN_STATUS_H

#include "report/run_files.h"

/* Unless `all`, a large job's processes are only summed up. Says what is wrong and returns false.
 */
bool run_print_status(struct run *run, bool all, FILE *out);

#endif
