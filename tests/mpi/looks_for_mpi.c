/* A library that is opened late, and counts the ways in which it finds MPI. */
#include <dlfcn.h>

extern int MPI_Init(int *argc, char ***argv) __attribute__((weak));
int use_mpi(void);

int use_mpi(void) {
    return !!MPI_Init + !!dlsym(RTLD_DEFAULT, "MPI_Init") +
           !!dlsym(RTLD_DEFAULT, "MPI_Init_thread") + !!dlsym(RTLD_DEFAULT, "MPI_Finalize") +
           !!dlsym(RTLD_DEFAULT, "mpi_init_");
}
