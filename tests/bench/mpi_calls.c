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

/* Open MPI's functions behind `use mpi` and mpif.h. */
typedef void fortran_message(int *buffer, int *count, int *type, int *rank, int *tag,
                             int *communicator, int *request, int *error);
fortran_message mpi_irecv_, mpi_isend_;
void mpi_waitall_(int *count, int *requests, int *statuses, int *error);

static void exchange_from_fortran(long calls) {
    int requests[2];
    int zero = 0, one = 1, two = 2, error = 0;
    int type = MPI_Type_c2f(MPI_INT), world = MPI_Comm_c2f(MPI_COMM_WORLD);
    for (long i = 0; i < calls; i += 3) {
        mpi_irecv_(&in, &one, &type, &zero, &zero, &world, &requests[0], &error);
        mpi_isend_(&out, &one, &type, &zero, &zero, &world, &requests[1], &error);
        mpi_waitall_(&two, requests, MPI_F_STATUSES_IGNORE, &error);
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
                  : strcmp(argv[1], "fortran") == 0     ? exchange_from_fortran
                                                        : reduce);
    return MPI_Finalize();
}
