/* A launcher kills a whole job once one rank dies. This finds that rank. */
#ifndef LAPSE_ANALYSIS_FINDINGS_DEATHS_H
#define LAPSE_ANALYSIS_FINDINGS_DEATHS_H

#include "analysis/profile/profile.h"

/* Above what one signal takes to reach every rank, and what hosts' clocks differ by. */
#define CLEAR_LEAD_S 0.25

bool process_was_killed(const struct process *process);
/* Names the rank that died clearly before the other dead ones, if there is one. */
void deaths_print(const struct profile *profile, FILE *out);

#endif
