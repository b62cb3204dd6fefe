/* `cpu_starved`: threads wanted a CPU and did not get one. */
#ifndef LAPSE_ANALYSIS_FINDINGS_STARVED_H
#define LAPSE_ANALYSIS_FINDINGS_STARVED_H

#include "analysis/findings/census.h"

bool starved_find(struct profile *profile, const struct census *census);

#endif
