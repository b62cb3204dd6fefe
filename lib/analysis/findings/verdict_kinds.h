/* The verdicts that name ranks. Each sets profile->verdict if it holds, and returns false without
 * memory. */
#ifndef LAPSE_ANALYSIS_FINDINGS_VERDICT_KINDS_H
#define LAPSE_ANALYSIS_FINDINGS_VERDICT_KINDS_H

#include "analysis/findings/wait_graph.h"

bool mismatch_find(struct profile *profile, const struct job_state *job);
bool waiting_find(struct profile *profile, const struct wait_graph *graph);

#endif
