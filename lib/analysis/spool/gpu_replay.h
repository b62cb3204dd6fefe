/* Plays a GPU spool's events back as a timeline, in flat memory. Use it through replay.h. */
#ifndef LAPSE_ANALYSIS_SPOOL_GPU_REPLAY_H
#define LAPSE_ANALYSIS_SPOOL_GPU_REPLAY_H

#include "analysis/spool/timeline.h"

/* False, with errno set, if the sink fails, memory runs out or the file cannot be read. */
bool gpu_replay(const struct spool *spool, struct timeline_sink *sink);
/* How many events the spool has room for, which is at most a chunk more than it holds. */
uint64_t gpu_replay_capacity(const struct spool *spool);

#endif
