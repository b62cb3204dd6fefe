#include "mpi/communicators.h"

#include <stdlib.h>

enum {
    /* Others may hang in a communicator that this rank has freed, so its record stays a while. */
    KEPT_AFTER_FREE = 32,
    WORLD_RANK_BIAS = 3, /* a map holds no 0 */
};

static struct map by_key;
static struct communicator *oldest_freed, *newest_freed;
static size_t freed_count;
static uint64_t serials;

static struct communicator *find(uint64_t key) {
    return (struct communicator *)(uintptr_t)map_get(&by_key, key);
}

/* Groups are not kept, as MPI may complain of them at its end. */
static int32_t translate(const struct communicator *communicator, int rank) {
    mpi_word group = 0;
    mpi_word world = 0;
    int size = 0;
    int world_rank = -1;
    if ((communicator->kind == HANDLE_WINDOW ? abi.win_get_group
         : communicator->is_inter            ? abi.comm_remote_group
                                             : abi.comm_group)(communicator->handle, &group) != 0)
        return MPI_PEER_UNKNOWN;
    if (abi.group_size(group, &size) == 0 && rank < size &&
        abi.comm_group(abi.world, &world) == 0) {
        abi.group_translate_ranks(group, 1, &rank, world, &world_rank);
        abi.group_free(&world);
    }
    abi.group_free(&group);
    return world_rank >= 0 ? world_rank : MPI_PEER_UNKNOWN;
}

int32_t communicator_world_rank(struct communicator *communicator, int rank) {
    if (rank < 0 || rank >= communicator->size)
        return MPI_PEER_UNKNOWN;
    if (communicator->has_world_order)
        return rank;
    state_lock();
    uint64_t known = map_get(&communicator->world_ranks, (uint64_t)rank);
    state_unlock();
    if (known)
        return (int32_t)((int64_t)known - WORLD_RANK_BIAS);
    int32_t world_rank = translate(communicator, rank);
    state_lock();
    map_put(&communicator->world_ranks, (uint64_t)rank,
            (uint64_t)((int64_t)world_rank + WORLD_RANK_BIAS));
    state_unlock();
    return world_rank;
}

static void retire(struct communicator *communicator) {
    if (!communicator)
        return;
    map_remove(&by_key, communicator->key);
    STORE(communicator->key, 0);
    map_free(&communicator->world_ranks);
    communicator->next_freed = NULL;
    *(freed_count++ ? &newest_freed->next_freed : &oldest_freed) = communicator;
    newest_freed = communicator;
}

static struct communicator *unused_communicator(void) {
    if (freed_count > KEPT_AFTER_FREE) {
        struct communicator *oldest = oldest_freed;
        oldest_freed = oldest->next_freed;
        freed_count--;
        return oldest;
    }
    struct communicator *added = calloc(1, sizeof *added);
    struct spool_mpi_communicator empty = {0};
    if (added && (added->record = mpi.recorder->add_record(RECORD_MPI_COMMUNICATOR, &empty,
                                                           sizeof empty, false)))
        return added;
    free(added);
    return NULL;
}

static struct communicator *keep(const struct communicator *facts, uint32_t creator) {
    uint64_t key = communicator_key(facts->handle, facts->kind);
    state_lock();
    retire(find(key));
    struct communicator *kept = unused_communicator();
    if (kept) {
        kept->handle = facts->handle;
        kept->kind = facts->kind;
        kept->id = facts->id;
        kept->serial = hash_word(++serials);
        kept->rank = facts->rank;
        kept->size = facts->size;
        kept->is_inter = facts->is_inter;
        kept->has_world_order = facts->has_world_order;
        SET(kept->record->id, MPI_ID_NONE);
        SET(kept->record->collectives, 0);
        SET(kept->record->creator, creator);
        SET(kept->record->size, facts->size);
        SET(kept->record->id, facts->id);
        STORE_RELEASE(kept->key, key);
        map_put(&by_key, key, (uintptr_t)kept);
    }
    state_unlock();
    return kept;
}

static bool ask_about(struct communicator *facts) {
    int is_inter = 0;
    if (!facts->handle || facts->handle == abi.null_communicator ||
        facts->kind != HANDLE_COMMUNICATOR || abi.comm_test_inter(facts->handle, &is_inter) != 0)
        return false;
    facts->is_inter = is_inter;
    facts->has_world_order = facts->handle == abi.world;
    facts->id = facts->handle == abi.world ? MPI_ID_WORLD : MPI_ID_NONE;
    return abi.comm_rank(facts->handle, &facts->rank) == 0 &&
           (is_inter ? abi.comm_remote_size : abi.comm_size)(facts->handle, &facts->size) == 0;
}

struct communicator *communicator_look_up(mpi_word handle, enum handle_kind kind) {
    state_lock();
    struct communicator *found = find(communicator_key(handle, kind));
    state_unlock();
    struct communicator facts = {.handle = handle, .kind = kind};
    return found || !ask_about(&facts) ? found : keep(&facts, 0);
}

/* Its ranks all know the parent, the number of the collective, and who its rank 0 is. */
static uint64_t id_under(const struct communicator *parent, int32_t leader) {
    if (!parent || parent->id == MPI_ID_NONE)
        return MPI_ID_NONE;
    uint64_t place[] = {parent->id, parent->record->collectives, (uint64_t)leader};
    return hash_bytes(place, sizeof place, 0) | 2;
}

void communicator_add(mpi_word handle, enum handle_kind kind, const struct communicator *parent,
                      bool has_same_ranks, uint32_t creator) {
    struct communicator facts = {.handle = handle, .kind = kind};
    /* MPI_Comm_idup's must not be asked about until it is complete. */
    if (has_same_ranks && parent) {
        facts.id = id_under(parent, 0);
        facts.rank = parent->rank;
        facts.size = parent->size;
        facts.is_inter = parent->is_inter;
        facts.has_world_order = parent->has_world_order;
    } else if (!has_same_ranks && ask_about(&facts)) {
        facts.id = id_under(parent, translate(&facts, 0));
    } else {
        return;
    }
    keep(&facts, creator);
}

void communicator_forget(mpi_word handle, enum handle_kind kind) {
    state_lock();
    retire(find(communicator_key(handle, kind)));
    state_unlock();
}
