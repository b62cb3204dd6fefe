/* Counts messages by peer, tag and communicator, and remembers what each request stands for. From
 * the counts of both ends, a reader can tell which receive has no message. */
#ifndef LAPSE_MPI_MESSAGES_H
#define LAPSE_MPI_MESSAGES_H

#include "mpi/communicators.h"

/* One end of a message, as the program gave it. */
struct envelope {
    struct communicator *communicator;
    int rank, tag;
    uint64_t bytes;
};

struct request {
    struct spool_mpi_wait wait;
    bool waits;
    /* What each start of a persistent one posts. */
    bool is_persistent, is_buffered;
    uint64_t serial; /* of its communicator, which the program may free first */
    struct envelope envelope;
};

enum posting {
    POST_SEND,
    POST_RECEIVE,
    POST_PROBE, /* waits for the message that the next receive would take */
};

/* NULL if the peer is not known, or without memory. */
struct spool_mpi_channel *channel_look_up(struct mpi_thread *thread, uint64_t key,
                                          const struct envelope *envelope);
/* For traffic that no receive matches. */
void message_count_bytes(struct mpi_thread *thread, const struct envelope *envelope);

static inline uint16_t megabytes_of(uint64_t bytes) {
    return bytes >> 20 < UINT16_MAX ? (uint16_t)(bytes >> 20) : UINT16_MAX;
}

/* Counts the message, and returns what a wait for it is. The rank is not MPI_PROC_NULL. */
ALWAYS_INLINE struct spool_mpi_wait message_post(struct mpi_thread *thread,
                                                 const struct envelope *envelope,
                                                 enum posting posting, uint32_t function) {
    struct spool_mpi_wait wait = {
        .communicator = envelope->communicator->id,
        .peer = MPI_PEER_UNKNOWN,
        .tag = envelope->tag,
        .function = function,
        .kind = posting == POST_SEND ? MPI_WAIT_SEND : MPI_WAIT_RECEIVE,
        .megabytes = megabytes_of(envelope->bytes),
    };
    if (posting != POST_SEND &&
        UNLIKELY(envelope->rank == abi.any_source || envelope->tag == abi.any_tag)) {
        state_set_flag(MPI_TAKES_ANY);
        wait.tag = envelope->tag == abi.any_tag ? MPI_PEER_ANY : envelope->tag;
        wait.peer = envelope->rank == abi.any_source
                        ? MPI_PEER_ANY
                        : communicator_world_rank(envelope->communicator, envelope->rank);
        return wait;
    }
    uint64_t key = envelope->communicator->serial ^
                   map_pair((uint32_t)envelope->rank, (uint32_t)envelope->tag);
    struct spool_mpi_channel *channel =
        key == thread->last_key ? thread->last_channel : channel_look_up(thread, key, envelope);
    if (UNLIKELY(!channel))
        return wait;
    uint64_t ordinal = 1 + (posting == POST_SEND ? channel->sends : channel->receives);
    if (posting == POST_SEND) {
        SET(channel->sends, ordinal);
        if (LIKELY(!LOAD(mpi.is_paused)))
            SET(channel->bytes, channel->bytes + envelope->bytes);
    } else if (posting == POST_RECEIVE) {
        SET(channel->receives, ordinal);
    }
    wait.peer = channel->peer;
    wait.ordinal = channel->tag == MPI_PEER_UNKNOWN ? 0 : ordinal;
    return wait;
}

/* MPI uses a handle again once its request is done, so none is ever removed. */
void request_keep(mpi_word handle, const struct request *request);
/* NULL if the request waits for nothing. Call it with the lock held. */
const struct spool_mpi_wait *request_wait(mpi_word handle);
/* Posts a persistent request, and returns the bytes that it sends. */
uint64_t request_start(struct mpi_thread *thread, mpi_word handle);

#endif
