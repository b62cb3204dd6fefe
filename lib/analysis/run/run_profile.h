/* The profile of a whole run. A few files are read at a time, and merged in the order of their
 * ranks, so memory stays flat and the result does not depend on timing. */
#ifndef LAPSE_ANALYSIS_RUN_RUN_PROFILE_H
#define LAPSE_ANALYSIS_RUN_RUN_PROFILE_H

#include "analysis/profile/profile.h"
#include "analysis/run/run_files.h"

/* Either function may be NULL. */
struct run_reading {
    /* In place of run_read_process. Returning false leaves the process out. It is called on several
     * threads at once. */
    bool (*read_process)(struct profile *profile, const struct run_process *process);
    /* Sees each rank's own profile, with its threads, one at a time in rising order. */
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
