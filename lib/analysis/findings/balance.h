/* Finds who waits for whom, among ranks that have the same job to do. */
#ifndef LAPSE_ANALYSIS_FINDINGS_BALANCE_H
#define LAPSE_ANALYSIS_FINDINGS_BALANCE_H

#include "analysis/findings/census.h"

/* Adds `imbalance`, `moving_imbalance` and `spread`. False without memory. */
bool balance_find(struct profile *profile, const struct census *census);

#endif
