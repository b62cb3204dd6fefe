#include "analysis/findings/job_state.h"

#include "analysis/findings/deaths.h"
#include "support/numbers.h"

#include <math.h>

static const double MISSED_HEARTBEATS_S = 4 * MPI_HEARTBEAT_MS / 1000.0;

static int by_place(const void *left, const void *right) {
    const struct member *a = left;
    const struct member *b = right;
    if (a->communicator->id != b->communicator->id)
        return a->communicator->id < b->communicator->id ? -1 : 1;
    if (a->communicator->collectives != b->communicator->collectives)
        return a->communicator->collectives < b->communicator->collectives ? -1 : 1;
    return COMPARE(a->snapshot->rank, b->snapshot->rank);
}

bool job_state_read(struct job_state *job, const struct profile *profile) {
    *job = (struct job_state){.profile = profile};
    VECTOR_EACH (entry, profile->snapshots) {
        job->now_unix_s = fmax(job->now_unix_s, (*entry)->end_unix_s);
        if ((*entry)->has_mpi &&
            !map_put(&job->by_rank, (uint64_t)(*entry)->rank, (uintptr_t)*entry))
            return false;
    }
    VECTOR_EACH (entry, profile->snapshots) {
        if (job_snapshot_of(job, (*entry)->rank) != *entry)
            continue;
        VECTOR_EACH (communicator, (*entry)->communicators)
            if (!VECTOR_APPEND(job->members, (struct member){communicator, *entry}))
                return false;
    }
    if (job->members.count)
        qsort(job->members.items, job->members.count, sizeof *job->members.items, by_place);
    return true;
}

void job_state_free(struct job_state *job) {
    map_free(&job->by_rank);
    VECTOR_FREE(job->members);
}

const struct snapshot *job_snapshot_of(const struct job_state *job, int32_t rank) {
    return (const struct snapshot *)(uintptr_t)map_get(&job->by_rank, (uint64_t)rank);
}

static int by_rank(const void *rank, const void *process) {
    int32_t a = *(const int32_t *)rank;
    int32_t b = ((const struct process *)process)->identity.rank;
    return COMPARE(a, b);
}

const struct process *job_process_of(const struct job_state *job, int32_t rank) {
    return bsearch(&rank, job->profile->processes.items, job->profile->processes.count,
                   sizeof(struct process), by_rank);
}

enum halt job_halt_of(const struct job_state *job, const struct snapshot *snapshot) {
    double lead_s = job->now_unix_s - snapshot->end_unix_s - snapshot->lag_s;
    /* Without the time of its death, a rank's last sign of life is its heartbeat. */
    if (snapshot->is_dead &&
        lead_s > CLEAR_LEAD_S + (snapshot->is_watched ? 0 : MPI_HEARTBEAT_MS / 1000.0))
        return HALT_DEAD;
    return snapshot->has_mpi && lead_s + snapshot->unheard_s > MISSED_HEARTBEATS_S ? HALT_STOPPED
                                                                                   : HALT_NONE;
}

/* The first member of a communicator with this id or a greater one; or, if `after`, a greater. */
static size_t bound_of(const struct job_state *job, uint64_t id, bool after) {
    size_t low = 0;
    for (size_t high = job->members.count; low < high;) {
        size_t middle = (low + high) / 2;
        uint64_t found = job->members.items[middle].communicator->id;
        if (found < id || (after && found == id))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t job_members_of(const struct job_state *job, uint64_t communicator,
                      const struct member **first) {
    size_t start = bound_of(job, communicator, false);
    *first = job->members.items ? job->members.items + start : NULL;
    return bound_of(job, communicator, true) - start;
}

enum proof job_judge_message(const struct job_state *job, const struct snapshot *snapshot,
                             const struct spool_mpi_wait *wait) {
    const struct snapshot *peer = wait->peer >= 0 ? job_snapshot_of(job, wait->peer) : NULL;
    if (!peer || !peer->size || !wait->ordinal || ((snapshot->flags | peer->flags) & MPI_MISCOUNTS))
        return PROOF_POSSIBLE;
    struct snapshot_channel theirs =
        snapshot_channel(peer, snapshot->rank, wait->communicator, wait->tag);
    uint32_t posted = wait->kind == MPI_WAIT_SEND ? theirs.receives : theirs.sends;
    bool is_covered = (int32_t)(posted - (uint32_t)wait->ordinal) >= 0;
    if (wait->kind == MPI_WAIT_SEND)
        return is_covered ? PROOF_MATCHED : PROOF_POSSIBLE;
    /* A receive with a wildcard may have taken the message. */
    if (is_covered)
        return snapshot->flags & MPI_TAKES_ANY ? PROOF_POSSIBLE : PROOF_MATCHED;
    /* Or it was counted in the channel that the sender's later tags share. */
    bool is_exact = !snapshot_channel(peer, snapshot->rank, MPI_ID_NONE, MPI_PEER_UNKNOWN).sends ||
                    (theirs.sends && !(peer->flags & MPI_THREADS_MAY_CALL));
    return is_exact ? PROOF_NEEDED : PROOF_POSSIBLE;
}

bool job_has_matched(const struct job_state *job, const struct snapshot *snapshot,
                     const struct spool_mpi_wait *wait) {
    return (wait->kind == MPI_WAIT_SEND || wait->kind == MPI_WAIT_RECEIVE) &&
           job_judge_message(job, snapshot, wait) == PROOF_MATCHED;
}
