/* Has a launcher pass Lapse's variables on to other hosts, where it would not by itself. */
#ifndef LAPSE_CLI_FORWARD_H
#define LAPSE_CLI_FORWARD_H

#include <stdbool.h>

/* Changes the environment, and returns the words to run in place of `command`. The caller frees the
 * array. NULL without memory. If `preloads`, the variables that preloading sets are among them. */
char **forward_variables(char **command, bool preloads);

#endif
