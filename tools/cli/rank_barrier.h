/* Under `mpirun lapse run`, settles which rank prints the report, and when. The ranks meet in a
 * hidden folder, where each leaves a file once its program has ended. */
#ifndef LAPSE_CLI_RANK_BARRIER_H
#define LAPSE_CLI_RANK_BARRIER_H

#include "format/identity.h"

#include <limits.h>
#include <stdbool.h>

struct rank_barrier {
    char folder[PATH_MAX];
    int32_t rank, ranks;
    int32_t arrived; /* the ranks below this have ended */
    double patience_s;
};

/* Before the program starts. False if this process is alone, or shares no run with other ranks. */
bool rank_barrier_open(struct rank_barrier *barrier, const char *directory,
                       const struct identity *self, double patience_s);
/* After it has ended. True for the one rank that is to print, which then calls rank_barrier_close.
 * `has_failed` means that the launcher is about to end the whole job. */
bool rank_barrier_attend(struct rank_barrier *barrier, bool has_failed);
void rank_barrier_close(const struct rank_barrier *barrier);

#endif
