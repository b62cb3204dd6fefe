/* Finds the shortest cycle among the stuck ranks of a wait graph. */
#ifndef LAPSE_ANALYSIS_FINDINGS_WAIT_CYCLE_H
#define LAPSE_ANALYSIS_FINDINGS_WAIT_CYCLE_H

#include "analysis/findings/wait_graph.h"

/* For each rank of the cycle in turn, the edge by which its call waits for the next. */
typedef VECTOR(const struct wait_edge *) wait_cycle;

/* Leaves `cycle` empty if no rank is stuck. False without memory. */
bool wait_cycle_find(wait_cycle *cycle, const struct wait_graph *graph);

#endif
