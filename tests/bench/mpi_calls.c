/* One MPI call for each "pair", on one rank, so that no peer's time is in it. */
#include "sampler.h"

#include <mpi.h>
#include <string.h>

static int out, in;

static void send_to_nobody(long calls) {
    for (long i = 0; i < calls; i++)
        MPI_Send(&out, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

static void send_to_self(long calls) {
    for (long i = 0; i < calls; i += 2) {
        MPI_Send(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(&in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void exchange_with_self(long calls) {
    MPI_Request requests[2];
    for (long i = 0; i < calls; i += 3) {
        MPI_Irecv(&in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
}

static void reduce(long calls) {
    for (long i = 0; i < calls; i++)
        MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    bench_measure(strcmp(argv[1], "null") == 0          ? send_to_nobody
                  : strcmp(argv[1], "blocking") == 0    ? send_to_self
                  : strcmp(argv[1], "nonblocking") == 0 ? exchange_with_self
                                                        : reduce);
    return MPI_Finalize();
}
