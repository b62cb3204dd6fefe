/* What `lapse run` prints when its command has ended. */
#ifndef LAPSE_CLI_RUN_RESULTS_H
#define LAPSE_CLI_RUN_RESULTS_H

#include "analysis/run/last_run.h"

struct run_results {
    const char *id; /* the LAPSE_RUN that the command was given */
    char *directory;
    bool records_cpu; /* the timer or the trace was among the tools */
    int status;
    char **command;
    const struct last_run *announced;
};

bool run_results_exist(const struct run_results *results);
/* A report for each launch, or why there is none. On standard error, as the program's output may be
 * somebody's input. */
void run_results_print(const struct run_results *results);

#endif
