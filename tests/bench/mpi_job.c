/* One rank of a job with 200 rows, MPI calls among them, and samples in 20 functions. With an
 * argument, it then says so and waits for a message that never comes. */
#include "sampler.h"

#include <lapse/lapse.h>
#include <mpi.h>
#include <stdio.h>

// clang-format off
#define EACH_KERNEL(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) \
    X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17) X(18) X(19)
// clang-format on
#define DEFINE_KERNEL(n)                                                                           \
    static void kernel_##n(void) {                                                                 \
        for (volatile int left = 10000 + (n); left > 0;)                                           \
            left = left - 1;                                                                       \
    }
#define NAME_KERNEL(n) kernel_##n,
EACH_KERNEL(DEFINE_KERNEL)
static void (*volatile const kernels[])(void) = {EACH_KERNEL(NAME_KERNEL)};

static int out, in;

static void take_step(int step) {
    LAPSE_LAP(step);
    for (int part = 0; part < 40; part++) {
        char name[32];
        snprintf(name, sizeof name, "Solver::part%02d", part);
        LAPSE_REGION(name);
        MPI_Request requests[2];
        MPI_Irecv(&in, 1, MPI_INT, 0, part % 6, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(&out, 1, MPI_INT, 0, part % 6, MPI_COMM_WORLD, &requests[1]);
        kernels[part % 20]();
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    double end = bench_now_ns() + 2e9;
    for (int step = 0; bench_now_ns() < end; step++)
        take_step(step);
    if (argc > 1) {
        puts("waiting");
        fflush(stdout);
        MPI_Recv(&in, 1, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
