/* The profile of a whole run. Files are read and merged one at a time, so memory stays flat. */
#ifndef LAPSE_ANALYSIS_RUN_RUN_PROFILE_H
#define LAPSE_ANALYSIS_RUN_RUN_PROFILE_H

#include "analysis/profile/profile.h"
#include "analysis/run/run_files.h"

/* Either function may be NULL. */
struct run_reading {
    /* In place of run_read_process. Returning false leaves the process out. */
    bool (*read_process)(struct profile *profile, const struct run_process *process);
    /* Sees each rank's own profile, with its threads, in rising order. */
    void (*see_rank)(void *context, const struct profile *rank);
    void *context;
};

/* Reads a process's timer result or spool. False if it has neither; or, with a message, if they
 * cannot be read. */
bool run_read_process(struct profile *profile, const struct run_process *process);
/* Counts a file that cannot be read in run->unreadable, and goes on without it. If none can be
 * read, says why and returns false. */
bool run_read_profile(struct profile *profile, struct run *run, struct run_reading reading);

#endif
