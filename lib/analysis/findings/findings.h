/* Computes a run's findings, in this one place, so that the table, the JSON and the page agree.
 * To add a kind, write a finder and call it in findings.c. What it needs of each rank, and merging
 * would lose, goes into the census. */
#ifndef LAPSE_ANALYSIS_FINDINGS_FINDINGS_H
#define LAPSE_ANALYSIS_FINDINGS_FINDINGS_H

#include "analysis/findings/census.h"

/* Replaces the profile's findings, the greatest gain first, and its verdict; unless no rank was
 * censused. False without memory. */
bool findings_find(struct profile *profile, const struct census *census);

#endif
