/* A profile's GPU tables, made from the tallies in a GPU spool. */
#ifndef LAPSE_ANALYSIS_PROFILE_GPU_PROFILE_H
#define LAPSE_ANALYSIS_PROFILE_GPU_PROFILE_H

#include "analysis/profile/spool_nodes.h"

/* The root in PROFILE_GPU_NODES for work that was launched outside every region. */
#define GPU_NO_REGION "(no region)"
/* The first row of PROFILE_GPU_METRICS, under which each range counts once. */
#define GPU_ALL_RANGES "(all ranges)"

/* False without memory. */
bool gpu_profile_from_spool(struct spool_nodes *nodes);
/* Does it have GPU figures, and none of the timer's? */
bool gpu_profile_is_alone(const struct profile *profile);

#endif
