/* Runs a command as if this process were not in between. */
#ifndef LAPSE_CLI_JOB_H
#define LAPSE_CLI_JOB_H

#include <stdbool.h>

struct job {
    int status;       /* as a shell gives it: 126 or 127 if the command could not be started */
    int fatal_signal; /* or 0 */
    bool has_started;
    bool was_told_to_end; /* by a signal */
};

/* Passes signals on until the command ends. Afterwards only SIGINT and SIGKILL end this process, so
 * that it can finish while a launcher clears up. `own_words` is the end of main's argv. */
struct job job_run(char **command, char **own_words);
/* Dies by the signal that the command died by, or else returns its status. */
int job_end_likewise(const struct job *job);

#endif
