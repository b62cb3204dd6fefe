#include "mpi/messages.h"

#include <stdlib.h>

enum {
    MOST_CHANNELS = 4096, /* of a thread, beside one for each peer */
    RECENT_BITS = 6,
};

static struct map requests;
static struct map_entry recent_requests[1 << RECENT_BITS];

static struct spool_mpi_channel *find_channel(const struct mpi_thread *thread, uint64_t key) {
    return (struct spool_mpi_channel *)(uintptr_t)map_get(&thread->channels, key);
}

static struct spool_mpi_channel *add_channel(struct mpi_thread *thread, uint64_t key,
                                             struct spool_mpi_channel body) {
    struct spool_mpi_channel *channel = state_add_channel(body);
    if (channel && map_put(&thread->channels, key, (uintptr_t)channel))
        return channel;
    state_set_flag(MPI_MISCOUNTS);
    return NULL;
}

static struct spool_mpi_channel *shared_channel(struct mpi_thread *thread, int32_t peer) {
    struct spool_mpi_channel *channel = find_channel(thread, (uint64_t)peer);
    return channel ? channel
                   : add_channel(thread, (uint64_t)peer,
                                 (struct spool_mpi_channel){.peer = peer, .tag = MPI_PEER_UNKNOWN});
}

struct spool_mpi_channel *channel_look_up(struct mpi_thread *thread, uint64_t key,
                                          const struct envelope *envelope) {
    struct spool_mpi_channel *channel = find_channel(thread, key);
    if (!channel) {
        struct communicator *communicator = envelope->communicator;
        int32_t peer = communicator_world_rank(communicator, envelope->rank);
        if (peer == MPI_PEER_UNKNOWN)
            return NULL;
        if (thread->channels.count >= MOST_CHANNELS || communicator->id == MPI_ID_NONE)
            channel = shared_channel(thread, peer);
        else
            channel = add_channel(thread, key,
                                  (struct spool_mpi_channel){.communicator = communicator->id,
                                                             .peer = peer,
                                                             .tag = envelope->tag});
    }
    thread->last_key = key;
    thread->last_channel = channel;
    return channel;
}

void message_count_bytes(struct mpi_thread *thread, const struct envelope *envelope) {
    int32_t peer = communicator_world_rank(envelope->communicator, envelope->rank);
    struct spool_mpi_channel *channel = peer >= 0 ? shared_channel(thread, peer) : NULL;
    if (channel && !LOAD(mpi.is_paused))
        SET(channel->bytes, channel->bytes + envelope->bytes);
}

ALWAYS_INLINE struct request *find_request(mpi_word handle) {
    struct map_entry *recent = &recent_requests[handle * 0x9e3779b97f4a7c15U >> (64 - RECENT_BITS)];
    if (UNLIKELY(recent->key != handle || !recent->value))
        *recent = (struct map_entry){handle, map_get(&requests, handle)};
    return (struct request *)(uintptr_t)recent->value;
}

void request_keep(mpi_word handle, const struct request *request) {
    state_lock();
    struct request *kept = find_request(handle);
    if (!kept && (kept = malloc(sizeof *kept)) && !map_put(&requests, handle, (uintptr_t)kept)) {
        free(kept);
        kept = NULL;
    }
    if (kept && UNLIKELY(request->is_persistent)) {
        *kept = *request;
    } else if (kept) {
        kept->wait = request->wait;
        kept->waits = request->waits;
        kept->is_persistent = false;
    }
    state_unlock();
}

const struct spool_mpi_wait *request_wait(mpi_word handle) {
    static const struct spool_mpi_wait unknown;
    if (handle == abi.null_request)
        return NULL;
    const struct request *request = find_request(handle);
    return !request ? &unknown : request->waits ? &request->wait : NULL;
}

uint64_t request_start(struct mpi_thread *thread, mpi_word handle) {
    state_lock();
    const struct request *kept = find_request(handle);
    struct request request = kept ? *kept : (struct request){0};
    state_unlock();
    if (!request.is_persistent)
        return 0;
    const struct envelope *envelope = &request.envelope;
    bool receives = request.wait.kind == MPI_WAIT_RECEIVE;
    if (envelope->communicator && LOAD(envelope->communicator->key) &&
        envelope->communicator->serial == request.serial) {
        request.wait = message_post(thread, envelope, receives ? POST_RECEIVE : POST_SEND,
                                    request.wait.function);
        request.waits = !request.is_buffered;
        request_keep(handle, &request);
    } else if (envelope->communicator) {
        state_set_flag(MPI_MISCOUNTS);
    }
    SET(thread->record->moved_bytes, thread->record->moved_bytes + envelope->bytes);
    return receives ? 0 : envelope->bytes;
}
