/* Which process of which run this is, found without MPI. */
#ifndef LAPSE_FORMAT_IDENTITY_H
#define LAPSE_FORMAT_IDENTITY_H

#include "format/spool_format.h"

#include <stdbool.h>

enum liveness {
    LIVENESS_DEAD,
    LIVENESS_ALIVE,
    LIVENESS_UNKNOWN /* on another host, or in another container */
};

/* Fills in this process. If `identity` holds a run already, this is a forked child, and keeps it.
 */
void identity_find(struct identity *identity, const char *output_directory);
/* Whether `run` is `outer`, or that of a launch under a LAPSE_RUN of `outer`. */
bool identity_run_is_within(const char *run, const char *outer);
enum liveness identity_liveness(const struct identity *identity);

#endif
