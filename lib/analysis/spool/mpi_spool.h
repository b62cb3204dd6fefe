/* Picks the mpi tool's records out of a spool. Each of these gives NULL for a record of another
 * type, and for one that is too short or makes no sense. */
#ifndef LAPSE_ANALYSIS_SPOOL_MPI_SPOOL_H
#define LAPSE_ANALYSIS_SPOOL_MPI_SPOOL_H

#include "analysis/spool/spool.h"
#include "format/mpi_records.h"

static inline const struct spool_mpi_process *mpi_process_of(const struct spool *spool) {
    VECTOR_EACH (record, spool->records)
        if (record_if(*record, RECORD_MPI_PROCESS, sizeof(struct spool_mpi_process)))
            return (const struct spool_mpi_process *)*record;
    return NULL;
}

static inline struct spool_mpi_pauses mpi_pauses_of(const struct spool *spool) {
    VECTOR_EACH (record, spool->records)
        if (record_if(*record, RECORD_MPI_PAUSES, sizeof(struct spool_mpi_pauses)))
            return *(const struct spool_mpi_pauses *)*record;
    return (struct spool_mpi_pauses){0};
}

/* MPI's own word, or else the launcher's. */
static inline int32_t mpi_rank_of(const struct spool *spool,
                                  const struct spool_mpi_process *process) {
    return process && process->size > 0 && process->rank >= 0 ? process->rank
                                                              : spool->header.process.rank;
}

static inline const struct spool_mpi_thread *mpi_thread_in(const struct spool_record *record) {
    const struct spool_mpi_thread *thread = record_if(record, RECORD_MPI_THREAD, sizeof *thread);
    return thread && thread->state < MPI_STATE_REPLACED &&
                   thread->wait_count <= (record->size - sizeof *thread) / sizeof *thread->waits
               ? thread
               : NULL;
}

static inline bool mpi_thread_waits(const struct spool_mpi_thread *thread) {
    return thread->state == MPI_STATE_WAITS_FOR_ALL || thread->state == MPI_STATE_WAITS_FOR_ANY;
}

static inline const struct spool_mpi_channel *mpi_channel_in(const struct spool_record *record) {
    const struct spool_mpi_channel *channel =
        record_if(record, RECORD_MPI_CHANNEL, sizeof *channel);
    return channel && channel->peer >= 0 ? channel : NULL;
}

static inline const struct spool_mpi_communicator *
mpi_communicator_in(const struct spool_record *record) {
    const struct spool_mpi_communicator *communicator =
        record_if(record, RECORD_MPI_COMMUNICATOR, sizeof *communicator);
    return communicator && communicator->id != MPI_ID_NONE ? communicator : NULL;
}

#endif
