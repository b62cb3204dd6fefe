/* Finds a process's place in a parallel job from what its launcher left in the environment and in
 * /proc. It never talks to the launcher. */
#ifndef LAPSE_FORMAT_LAUNCHER_H
#define LAPSE_FORMAT_LAUNCHER_H

#include "format/spool_format.h"

/* Sets the rank and the rank count, and the run if the ranks share one that no other launch has.
 * Leaves a process with no launcher as it is. The host and pid_space must be set. */
void launcher_find(struct identity *identity);

#endif
