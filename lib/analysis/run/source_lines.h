/* Finds the file and line of code, in the debug information of the build that was run. It needs
 * elfutils' libdw, which it loads if it is installed. It is for the command, not for a program. */
#ifndef LAPSE_ANALYSIS_RUN_SOURCE_LINES_H
#define LAPSE_ANALYSIS_RUN_SOURCE_LINES_H

#include "analysis/profile/profile.h"

/* Gives the rows of the hotter functions their "FILE:LINE" as a value, and the snapshots theirs.
 * A file that has been rebuilt since the run gives none. */
void source_lines_add(struct profile *profile);

#endif
