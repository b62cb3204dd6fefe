/* A serial stand-in for MPI, as MUMPS has: no PMPI functions, and handles of its own. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Allreduce(const int *from, int *to, int count, int type, int operation, int communicator);
int use_mpi(void);

int MPI_Init(int *argc, char ***argv) {
    (void)argc, (void)argv;
    return 0;
}

int MPI_Allreduce(const int *from, int *to, int count, int type, int operation, int communicator) {
    *to = *from * count * type * operation * communicator * ANSWER;
    return 0;
}

int use_mpi(void) {
    /* Through the loader, as a call from another library would go. */
    __typeof__(MPI_Allreduce) *volatile allreduce = MPI_Allreduce;
    __typeof__(MPI_Init) *volatile init = MPI_Init;
    int result = 0;
    init(NULL, NULL);
    allreduce(&(int){1}, &result, 2, 3, 5, 7);
    return result;
}

#ifdef WITH_MAIN
#include <lapse/lapse.h>

int main(void) {
    LAPSE_REGION("main");
    printf("%d\n", use_mpi());
}
#endif
