/* Rank 1 computes for so many seconds, while rank 0 waits. */
#include "burn.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* clang-format off */
static BURNER(force)
static __attribute__((noinline)) void exchange(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    OWN_CODE(exchange);
}
/* clang-format on */

int main(int argc, char **argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    puts("ready");
    fflush(stdout);
    if (rank == 1)
        force(strtod(argv[1], NULL));
    exchange();
    MPI_Finalize();
}
