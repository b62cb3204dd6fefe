#include "mpi/collectives.h"

struct buffer_roles {
    enum role count, counts, type, types;
};

static const struct buffer_roles send_roles = {SEND_COUNT, SEND_COUNTS, SEND_TYPE, SEND_TYPES};
static const struct buffer_roles receive_roles = {RECEIVE_COUNT, RECEIVE_COUNTS, RECEIVE_TYPE,
                                                  RECEIVE_TYPES};

/* Of the blocks for the ranks from `first` up to `end`. */
static uint64_t bytes_of_blocks(struct arguments arguments, const struct buffer_roles *roles,
                                int first, int end) {
    if (!has_argument(arguments, roles->counts))
        return argument_bytes(arguments, roles->count, roles->type) * (uint64_t)(end - first);
    bool has_types = has_argument(arguments, roles->types);
    uint64_t bytes = 0;
    int64_t elements = 0;
    for (int rank = first; rank < end; rank++) {
        int64_t count = argument_count_at(arguments, roles->counts, rank);
        elements += count;
        if (has_types && count > 0)
            bytes +=
                bytes_of(count, argument_handle_at(arguments, roles->types, HANDLE_TYPE, rank));
    }
    return has_types ? bytes
                     : bytes_of(elements, argument_handle(arguments, roles->type, HANDLE_TYPE));
}

static int count_neighbors(const struct communicator *communicator) {
    int topology = 0;
    int count = 0;
    int ignored = 0;
    if (abi.topo_test(communicator->handle, &topology) != 0 || topology < 0)
        return 0;
    if (topology == abi.cartesian)
        return abi.cartdim_get(communicator->handle, &count) == 0 ? 2 * count : 0;
    if (topology == abi.graph)
        abi.graph_neighbors_count(communicator->handle, communicator->rank, &count);
    else
        abi.dist_graph_neighbors_count(communicator->handle, &ignored, &count, &ignored);
    return count;
}

static int local_size(const struct communicator *communicator) {
    int size = communicator->size;
    if (communicator->is_inter)
        abi.comm_size(communicator->handle, &size);
    return size;
}

struct collective collective_measure_other(struct arguments arguments,
                                           const struct communicator *communicator) {
    enum action action = arguments.binding->action;
    bool has_root = has_argument(arguments, ROOT);
    int root = has_root ? argument_int(arguments, ROOT) : 0;
    bool is_root = has_root && root == (communicator->is_inter ? abi.root : communicator->rank);
    /* In the root's group of an intercommunicator, only the root may send, and never to itself. */
    if (root < 0 && !(is_root && (action == BROADCAST || action == SCATTER)))
        return (struct collective){0};
    bool is_in_place =
        has_argument(arguments, SEND_BUFFER) &&
        argument_word(arguments, SEND_BUFFER) ==
            (is_fortran(arguments) ? abi.fortran_in_place[is_wide(arguments)] : abi.in_place);
    const struct buffer_roles *roles = is_in_place ? &receive_roles : &send_roles;
    /* A block of a rank's own size may be empty, and then nobody waits for it. */
    bool is_regular =
        !has_argument(arguments, SEND_COUNTS) && !has_argument(arguments, RECEIVE_COUNTS);
    uint64_t bytes = 0;
    switch (action) {
    case BROADCAST:
        bytes = bytes_of_blocks(arguments, roles, 0, 1);
        return (struct collective){is_root ? bytes : 0, bytes, false};
    case GATHER:
        bytes = bytes_of_blocks(arguments, roles, communicator->rank, communicator->rank + 1);
        return (struct collective){bytes, bytes * (uint64_t)communicator->size,
                                   bytes && is_regular && (is_root || !has_root)};
    case SCATTER:
        bytes = is_root ? bytes_of_blocks(arguments, roles, 0, communicator->size) : 0;
        return (struct collective){bytes, bytes, false};
    case ALLTOALL:
    case REDUCE_SCATTER:
        bytes = bytes_of_blocks(arguments, roles, 0,
                                action == ALLTOALL ? communicator->size : local_size(communicator));
        return (struct collective){bytes, 2 * bytes, bytes && is_regular};
    case NEIGHBOR_GATHER:
        bytes = bytes_of_blocks(arguments, roles, 0, 1);
        return (struct collective){bytes, 2 * bytes * (uint64_t)count_neighbors(communicator),
                                   false};
    case NEIGHBOR_ALLTOALL:
        bytes = bytes_of_blocks(arguments, roles, 0, count_neighbors(communicator));
        return (struct collective){bytes, 2 * bytes, false};
    default:
        bytes = argument_bytes(arguments, SEND_COUNT, SEND_TYPE);
        return (struct collective){
            bytes, 2 * bytes + argument_bytes(arguments, RECEIVE_COUNT, RECEIVE_TYPE),
            bytes && is_root};
    }
}
