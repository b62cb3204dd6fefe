/* The snapshots of a job side by side: which ranks have halted, who is in which communicator, and
 * whether what a call waits for has happened. */
#ifndef LAPSE_ANALYSIS_FINDINGS_JOB_STATE_H
#define LAPSE_ANALYSIS_FINDINGS_JOB_STATE_H

#include "analysis/profile/profile.h"

/* A rank that has been in one state for this long has settled in it. */
#define SETTLED_S 1.0

struct member {
    const struct spool_mpi_communicator *communicator;
    const struct snapshot *snapshot;
};

struct job_state {
    const struct profile *profile;
    struct map by_rank;            /* the snapshot of each rank's MPI process */
    VECTOR(struct member) members; /* by communicator, then by collectives begun, then by rank */
    double now_unix_s;             /* the latest moment that any process shows */
};

enum halt {
    HALT_NONE,
    HALT_STOPPED, /* its heartbeat has ended, while the job went on */
    HALT_DEAD,    /* before the rest */
};

enum proof {
    PROOF_MATCHED,  /* the other side has done its part */
    PROOF_POSSIBLE, /* the call may be waiting for it */
    PROOF_NEEDED,   /* it has not happened, and the call cannot end without it */
};

/* False without memory. */
bool job_state_read(struct job_state *job, const struct profile *profile);
void job_state_free(struct job_state *job);

/* NULL if the rank has finished or left no file. */
const struct snapshot *job_snapshot_of(const struct job_state *job, int32_t rank);
/* A process that was read for a rank, or NULL. */
const struct process *job_process_of(const struct job_state *job, int32_t rank);
enum halt job_halt_of(const struct job_state *job, const struct snapshot *snapshot);
/* Returns how many members are known, from `*first` on. */
size_t job_members_of(const struct job_state *job, uint64_t communicator,
                      const struct member **first);
/* For a send or a receive. A send that is not matched is only POSSIBLE, as MPI may buffer it. */
enum proof job_judge_message(const struct job_state *job, const struct snapshot *snapshot,
                             const struct spool_mpi_wait *wait);
bool job_has_matched(const struct job_state *job, const struct snapshot *snapshot,
                     const struct spool_mpi_wait *wait);

#endif
