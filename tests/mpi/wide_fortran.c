/* With LIBRARY, a few Fortran bindings as an MPI with integers of eight bytes has them, on top of
 * Open MPI. Without, a program for two ranks that calls them. */
#include <mpi.h>
#include <stdint.h>

void mpi_get_version_(int64_t *version, int64_t *subversion, int64_t *error);
void mpi_alltoallv_(const int *from, const int64_t *counts, const int64_t *places,
                    const int64_t *type, int *to, const int64_t *to_counts,
                    const int64_t *to_places, const int64_t *to_type, const int64_t *communicator,
                    int64_t *error);
void mpi_startall_(const int64_t *count, const int64_t *requests, int64_t *error);

#ifdef LIBRARY
#define PAIR(array) ((int[]){(int)(array)[0], (int)(array)[1]})

void mpi_get_version_(int64_t *version, int64_t *subversion, int64_t *error) {
    *version = MPI_VERSION;
    *subversion = MPI_SUBVERSION;
    *error = MPI_SUCCESS;
}

void mpi_alltoallv_(const int *from, const int64_t *counts, const int64_t *places,
                    const int64_t *type, int *to, const int64_t *to_counts,
                    const int64_t *to_places, const int64_t *to_type, const int64_t *communicator,
                    int64_t *error) {
    *error = PMPI_Alltoallv(from, PAIR(counts), PAIR(places), MPI_Type_f2c((int)*type), to,
                            PAIR(to_counts), PAIR(to_places), MPI_Type_f2c((int)*to_type),
                            MPI_Comm_f2c((int)*communicator));
}

void mpi_startall_(const int64_t *count, const int64_t *requests, int64_t *error) {
    *error = PMPI_Startall((int)*count, (MPI_Request[]){MPI_Request_f2c((int)requests[0]),
                                                        MPI_Request_f2c((int)requests[1])});
}
#else
int main(void) {
    static int out[6], in[6];
    int rank = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int64_t world = MPI_Comm_c2f(MPI_COMM_WORLD), type = MPI_Type_c2f(MPI_INT);
    const int64_t counts[] = {3, 3}, places[] = {0, 3};
    int64_t error = 0;
    mpi_alltoallv_(out, counts, places, &type, in, counts, places, &type, &world, &error);
    MPI_Request requests[2];
    MPI_Recv_init(in, 5, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Send_init(out, 5, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    mpi_startall_(&(int64_t){2},
                  (int64_t[]){MPI_Request_c2f(requests[0]), MPI_Request_c2f(requests[1])}, &error);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    return MPI_Finalize();
}
#endif
