/* Plays a trace spool's events back as a timeline, in flat memory. */
#ifndef LAPSE_ANALYSIS_SPOOL_REPLAY_H
#define LAPSE_ANALYSIS_SPOOL_REPLAY_H

#include "analysis/spool/timeline.h"

/* These return false, with errno set, if the sink fails, memory runs out or the file cannot be
 * read. */
bool replay(const struct spool *spool, struct timeline_sink *sink);
/* What is open at the spool's end, outermost first for each thread. */
bool replay_open_spans(const struct spool *spool,
                       void (*found)(void *context, uint32_t thread, uint32_t name,
                                     uint64_t began_tick),
                       void *context);

/* The last tick at which the process is known to have lived. */
uint64_t replay_last_tick(const struct spool *spool);
bool replay_exceeds(const struct spool *spool, uint64_t spans);

#endif
