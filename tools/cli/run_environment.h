/* The variables of Python, NVTX and labels, for `lapse run`. */
#ifndef LAPSE_CLI_RUN_ENVIRONMENT_H
#define LAPSE_CLI_RUN_ENVIRONMENT_H

#include <stdbool.h>

#define NVTX_INJECTION "NVTX_INJECTION64_PATH"

/* Lets Python find the lapse package, after any that the user's path has. False without memory. */
bool environment_add_python_package(void);
/* Adds these lines of KEY=VALUE, if any, to LAPSE_LABELS. Says what is wrong and returns false. */
bool environment_add_labels(const char *lines);
/* Whether Nsight Systems or the like is attached, or is part of the command. */
bool environment_has_nvtx_profiler(char **command);

#endif
