/* Finds the file and line of code, in the debug information of the build that was run. It needs
 * elfutils' libdw, which it loads if it is installed. It is for the command, not for a program. */
#ifndef LAPSE_ANALYSIS_RUN_SOURCE_LINES_H
#define LAPSE_ANALYSIS_RUN_SOURCE_LINES_H

#include "analysis/profile/profile.h"

/* "FILE:LINE" for a place as cpu_records_place writes it: of the function that starts there, or
 * else of that instruction. The caller frees it. NULL if it is not known, or if the file has been
 * rebuilt since the run, which began at `start_unix_ns`. */
char *source_line_at(const char *place, bool is_function, int64_t start_unix_ns);
/* Gives the rows of the hotter functions their line as a value. */
void source_lines_add(struct profile *profile);

#endif
