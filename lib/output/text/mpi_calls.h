/* The MPI call that each rank of an unfinished job is in. */
#ifndef LAPSE_OUTPUT_TEXT_MPI_CALLS_H
#define LAPSE_OUTPUT_TEXT_MPI_CALLS_H

#include "analysis/findings/job_state.h"

/* Ranks in the same call share a line. Unless `all`, a few lines are shown: those of the verdict's
 * ranks, then the commonest. */
void mpi_calls_print(const struct job_state *job, bool all, FILE *out);

#endif
