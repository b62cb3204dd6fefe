/* `lapse status --watch`: shows a run's status again and again, until no process is left. */
#ifndef LAPSE_CLI_WATCH_H
#define LAPSE_CLI_WATCH_H

#include "analysis/profile/profile.h"
#include "analysis/run/run_files.h"

struct watch {
    const char *rank; /* as for command_find_run */
    bool redraws;     /* a terminal, in place of adding to the output */
    /* Says what is wrong and returns false. */
    bool (*show)(const struct profile *status, FILE *out);
};

/* `run` may be replaced by a newer survey of its files. Says what is wrong and returns false. */
bool watch_run(struct run *run, struct watch watch);

#endif
