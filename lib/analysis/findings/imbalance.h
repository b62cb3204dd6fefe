/* Finds the rank that holds the others up. */
#ifndef LAPSE_ANALYSIS_FINDINGS_IMBALANCE_H
#define LAPSE_ANALYSIS_FINDINGS_IMBALANCE_H

#include "analysis/profile/profile.h"

/* Prints a sentence if one rank is clearly slower. */
void imbalance_print(const struct profile *profile, FILE *out);

#endif
