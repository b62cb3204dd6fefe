/* Tells what a file is and whose it is, reading as little of it as will do. */
#ifndef LAPSE_ANALYSIS_RUN_RUN_PEEK_H
#define LAPSE_ANALYSIS_RUN_RUN_PEEK_H

#include "analysis/spool/process_json.h"

enum run_file {
    FILE_TIMER_SPOOL,
    FILE_PROFILE,
    FILE_TRACE_SPOOL,
    FILE_TRACE,
    FILE_GPU_SPOOL,
    FILE_GPU_PROFILE,
    FILE_GPU_TRACE,
    FILE_KINDS
};

struct found_file {
    struct process process;
    enum run_file kind;
    char *path;
};

/* Says what is wrong, naming the file, and returns false. */
bool run_peek(const char *path, enum run_file *kind, struct process *process);

/* A path at which this file can be read several times: a pipe is drained into memory, which lasts
 * as long as the process. The caller frees the path. NULL without memory. */
char *run_peek_keep(const char *path);

#endif
