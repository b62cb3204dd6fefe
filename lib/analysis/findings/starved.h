/* `cpu_starved`: threads wanted a CPU and did not get one. */
#ifndef LAPSE_ANALYSIS_FINDINGS_STARVED_H
#define LAPSE_ANALYSIS_FINDINGS_STARVED_H

#include "analysis/profile/profile.h"

bool process_is_starved(const struct process *process);
/* False without memory. */
bool starved_find(struct profile *profile);

#endif
