/* A preloaded tool such as Darshan, which calls PMPI. */
#include <mpi.h>
#include <stdio.h>

int MPI_Barrier(MPI_Comm communicator) {
    puts("the other tool saw a barrier");
    return PMPI_Barrier(communicator);
}
