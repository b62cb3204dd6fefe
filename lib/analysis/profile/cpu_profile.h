/* What the cpu tool's records add to a profile: functions, and a process's use of the CPU. */
#ifndef LAPSE_ANALYSIS_PROFILE_CPU_PROFILE_H
#define LAPSE_ANALYSIS_PROFILE_CPU_PROFILE_H

#include "analysis/profile/spool_nodes.h"

/* False without memory. */
bool cpu_profile_from_spool(const struct spool_nodes *nodes);
/* The profile's own copy of a function's name, demangled if it can be. NULL without memory. */
const char *cpu_function_name(struct profile *profile, const char *symbol);
/* Adds to `sums` a row for each function's name, wherever it ran. False without memory. */
bool cpu_sum_functions(const struct profile *profile, struct rows *sums);

#endif
