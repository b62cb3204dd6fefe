/* Tells apart launches that have one id: programs that each task of a launcher runs in turn, or
 * launches that used a port again. Their sign is a rank that ended and then began again. */
#ifndef LAPSE_ANALYSIS_RUN_LAUNCHES_H
#define LAPSE_ANALYSIS_RUN_LAUNCHES_H

#include "analysis/run/run_peek.h"

/* The files have one id, and are in the order of compare_processes. Those of later launches get
 * "+2", "+3" and so on added to it. Returns the number of launches, or 0 without memory. */
size_t launches_tell_apart(struct found_file *files, size_t count);

#endif
