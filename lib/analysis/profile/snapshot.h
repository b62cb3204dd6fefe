/* Where an unfinished process stands: how long it has been silent, and what its threads wait for in
 * MPI. Ranks are those of MPI_COMM_WORLD. */
#ifndef LAPSE_ANALYSIS_PROFILE_SNAPSHOT_H
#define LAPSE_ANALYSIS_PROFILE_SNAPSHOT_H

#include "analysis/spool/process_json.h"
#include "format/mpi_records.h"
#include "support/display.h"

/* Every `function` and `creator` here is a number for snapshot_function. */

/* A thread that is in a call, or polls. */
struct snapshot_call {
    enum mpi_call_state state;
    uint32_t function;
    double age_s;
    uint32_t first_wait, wait_count;
};

/* The counts wrap. */
struct snapshot_channel {
    uint64_t key;
    uint32_t sends, receives;
};

/* From the cpu tool. Each text is NULL if it is not known. */
struct snapshot_code {
    char *function;
    char *place;        /* as cpu_records_place writes it */
    const char *source; /* the profile's, once source_lines_add has run */
};

struct snapshot {
    uint32_t references;
    int32_t rank, pid;
    int32_t size; /* of MPI_COMM_WORLD; 0 if calls have no known peers */
    bool has_mpi, is_finalizing, is_dead, is_watched;
    bool has_free_thread; /* one that is in no call, and may make one */
    uint32_t flags;
    double end_unix_s; /* what ages count up to: now, the last write, or its death */
    double lag_s;      /* how old a written spool can be */
    double overdue_s;  /* since a spool that should have changed, if it lives, last did; or 0 */
    double unheard_s;  /* since its heartbeat */
    double idle_s;     /* since its last event. A test or probe that finds nothing is none */
    double outside_s;  /* since a thread last entered or left MPI */
    struct snapshot_code busy;   /* where it computes, if it is in no call */
    struct snapshot_code caller; /* where its one call was made */
    VECTOR(struct snapshot_call) calls;
    VECTOR(struct spool_mpi_wait) waits;
    VECTOR(struct spool_mpi_communicator) communicators;
    VECTOR(struct snapshot_channel) channels; /* by key */
    VECTOR(struct function_name { char text[40]; }) functions;
};

/* `last_tick` is that of `process`. NULL without memory. */
struct snapshot *snapshot_take(const struct spool *spool, const struct process *process,
                               uint64_t last_tick);
void snapshot_release(struct snapshot *snapshot);

const char *snapshot_function(const struct snapshot *snapshot, uint32_t function);
/* "MPI_COMM_WORLD", or what tells another communicator. */
struct label snapshot_communicator(const struct snapshot *snapshot, uint64_t id);
/* Summed over threads; zeros if there is no such channel. */
struct snapshot_channel snapshot_channel(const struct snapshot *snapshot, int32_t peer,
                                         uint64_t communicator, int32_t tag);

#endif
