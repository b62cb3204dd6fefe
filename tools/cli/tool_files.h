/* Finds tools' libraries, and learns whether they would load. */
#ifndef LAPSE_CLI_TOOL_FILES_H
#define LAPSE_CLI_TOOL_FILES_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum trial_outcome {
    TRIAL_CRASHED,
    TRIAL_TOO_SLOW,
    TRIAL_REFUSED,       /* by the loader */
    TRIAL_NEEDS_PROGRAM, /* it uses symbols of MPI or Kokkos, which a program may bring */
    TRIAL_LOADED,
};

struct tool_trial {
    enum trial_outcome outcome;
    char path[PATH_MAX]; /* absolute, if there is such a file */
    char problem[1024];  /* unless it loaded */
    uint64_t hooks;      /* a bit for each of tool_hooks */
};

/* Every symbol that a host looks for. It ends with NULL. */
extern const char *const tool_hooks[];

/* lib/lapse beside this command's folder. */
const char *tools_directory(void);
/* Loads a short name or path in a child process, where its constructors can do no harm. It calls no
 * hook. */
void tool_try(struct tool_trial *trial, const char *entry);

#endif
