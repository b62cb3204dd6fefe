/* How much a collective moves, and whether it has to wait for every rank. */
#ifndef LAPSE_MPI_COLLECTIVES_H
#define LAPSE_MPI_COLLECTIVES_H

#include "mpi/arguments.h"
#include "mpi/communicators.h"

struct collective {
    uint64_t sent;  /* what this rank contributes */
    uint64_t moved; /* what it sends and receives, if the others contribute as much */
    bool needs_all;
};

struct collective collective_measure_other(struct arguments arguments,
                                           const struct communicator *communicator);

/* The commonest come first. */
ALWAYS_INLINE struct collective collective_measure(struct arguments arguments,
                                                   const struct communicator *communicator) {
    if (arguments.binding->action == BARRIER)
        return (struct collective){0, 0, true};
    if (arguments.binding->action != ALLREDUCE)
        return collective_measure_other(arguments, communicator);
    uint64_t bytes = argument_bytes(arguments, SEND_COUNT, SEND_TYPE);
    return (struct collective){bytes, 2 * bytes, bytes};
}

#endif
