/* Tools that the loader puts into every process, to see calls that no host reports. */
#ifndef LAPSE_CLI_PRELOAD_H
#define LAPSE_CLI_PRELOAD_H

#include <stdbool.h>

/* Each implies the timer. */
struct preloaded_tool {
    const char *file;
    bool has_hooks; /* so a host loads it too */
};

/* NULL for a tool that is not preloaded. */
const struct preloaded_tool *preloaded_tool_at(const char *path);
/* These put `libraries`, each with a ':' before it, first in LD_PRELOAD: in the environment, and
 * where a word of a launcher's command sets that variable. False without memory. */
bool preload_in_environment(const char *libraries);
bool preload_in_command(const char *libraries, char **command);

#endif
