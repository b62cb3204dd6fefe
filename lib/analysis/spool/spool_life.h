/* Judges whether a spool's process lives, and until when it is known to have. */
#ifndef LAPSE_ANALYSIS_SPOOL_SPOOL_LIFE_H
#define LAPSE_ANALYSIS_SPOOL_SPOOL_LIFE_H

#include "format/identity.h"
#include "format/spool_format.h"

enum {
    SPOOL_LATENESS_SECONDS = 6 /* with which another host may see a write, or its clock differ */
};

/* `fd` is the file's, or negative. See struct spool for the results. */
enum liveness spool_life(const struct spool_header *header, int fd, uint64_t *last_tick);

#endif
