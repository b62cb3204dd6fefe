/* A library that is opened late, and counts the ways in which it finds MPI. */
#include <dlfcn.h>

extern int MPI_Init(int *argc, char ***argv) __attribute__((weak));
int use_mpi(void);

static int is_found(const char *name) {
    return dlsym(RTLD_DEFAULT, name) || !dlerror();
}

int use_mpi(void) {
    return !!MPI_Init + is_found("MPI_Init") + is_found("MPI_Init_thread") + is_found("mpi_init_");
}
