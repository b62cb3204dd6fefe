/* Says whether it finds MPI by a weak symbol, then opens and uses each library that it is given. */
#include <dlfcn.h>
#include <stdio.h>

extern int MPI_Init(int *argc, char ***argv) __attribute__((weak));

int main(int argc, char **argv) {
    puts(MPI_Init ? "parallel" : "serial");
    for (int at = 1; at < argc; at++) {
        void *library = dlopen(argv[at], RTLD_NOW | RTLD_LOCAL);
        int (*use_mpi)(void) = library ? (int (*)(void))dlsym(library, "use_mpi") : NULL;
        printf("%d\n", use_mpi ? use_mpi() : -1);
    }
}
