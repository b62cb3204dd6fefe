/* The communicators, windows and files of this process: who is in them, and how many collectives
 * they have seen. Nothing here grows with a communicator's size. */
#ifndef LAPSE_MPI_COMMUNICATORS_H
#define LAPSE_MPI_COMMUNICATORS_H

#include "mpi/abi.h"
#include "mpi/state.h"
#include "support/hash.h"

/* It is never freed, and is used again for another handle. */
struct communicator {
    uint64_t key; /* of its handle; 0 once that is freed */
    mpi_word handle;
    enum handle_kind kind;
    uint64_t id;
    uint64_t serial; /* unique in this process, and well mixed */
    int rank;
    int size; /* of the group that peers are in */
    bool is_inter;
    bool has_world_order;
    struct map world_ranks; /* of the peers so far */
    struct spool_mpi_communicator *record;
    struct communicator *next_freed;
};

static inline uint64_t communicator_key(mpi_word handle, enum handle_kind kind) {
    return handle << 2 | kind;
}

/* Adds a communicator whose making was not seen. NULL for a null handle, a window or a file that
 * is not known, or without memory. */
struct communicator *communicator_look_up(mpi_word handle, enum handle_kind kind);

ALWAYS_INLINE struct communicator *communicator_of(struct mpi_thread *thread, mpi_word handle,
                                                   enum handle_kind kind) {
    uint64_t key = communicator_key(handle, kind);
    struct communicator **cached = &thread->communicators[hash_word(key) % CACHED_COMMUNICATORS];
    if (UNLIKELY(!*cached || LOAD_ACQUIRE((*cached)->key) != key))
        *cached = communicator_look_up(handle, kind);
    return *cached;
}

/* `parent` is the one whose latest collective made it, or NULL. */
void communicator_add(mpi_word handle, enum handle_kind kind, const struct communicator *parent,
                      bool has_same_ranks, uint32_t creator);
void communicator_forget(mpi_word handle, enum handle_kind kind);
/* MPI_PEER_UNKNOWN for a process outside MPI_COMM_WORLD, or a rank that is not valid. */
int32_t communicator_world_rank(struct communicator *communicator, int rank);

#endif
