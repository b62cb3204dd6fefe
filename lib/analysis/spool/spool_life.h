/* Judges whether a spool's process lives, and until when it is known to have. */
#ifndef LAPSE_ANALYSIS_SPOOL_SPOOL_LIFE_H
#define LAPSE_ANALYSIS_SPOOL_SPOOL_LIFE_H

#include "analysis/spool/spool.h"

/* Sets `liveness` and `last_tick`, once the header has been read. */
void spool_find_last_tick(struct spool *spool);

#endif
