/* One MPI call, from its wrapper's entry to its return. */
#ifndef LAPSE_MPI_CALL_H
#define LAPSE_MPI_CALL_H

#include "mpi/arguments.h"
#include "mpi/messages.h"

struct call {
    const struct binding *binding;
    struct mpi_thread *thread; /* NULL if the call is only passed on */
    struct communicator *communicator;
    uint64_t began;
    uint64_t moved_bytes;
    uint32_t wait_count;
    bool is_described, is_paused;
    struct span_payload payload;
    struct request request; /* that it makes */
};

/* Returns the function to call. */
mpi_function call_enter(struct call *call, enum function function, enum form form,
                        const mpi_word *words, const void *caller);
/* Returns `result`. */
int call_leave(struct call *call, const mpi_word *words, int result);

#endif
