/* Two ranks play the words that they are given. A number is an exchange of that many bytes. */
#include <lapse/lapse.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void record_in_child(void) {
    pid_t child = fork();
    if (!child) {
        lapse_mark("child");
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

int main(int argc, char **argv) {
    static char buffer[1000];
    int rank = 0;
#define IS(word) (strcmp(argv[at], word) == 0)
    for (int at = 1; at < argc; at++) {
        int bytes = (int)strtol(argv[at], NULL, 10);
        if (bytes)
            MPI_Sendrecv_replace(buffer, bytes, MPI_CHAR, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD,
                                 MPI_STATUS_IGNORE);
        else if (IS("init") && MPI_Init(NULL, NULL) == MPI_SUCCESS)
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        else if (IS("pause") || (IS("pause_1") && rank == 1))
            lapse_pause();
        else if (IS("resume"))
            lapse_resume();
        else if (IS("reset"))
            lapse_reset();
        else if (IS("sleep"))
            usleep(100000);
        else if (IS("fork"))
            record_in_child();
    }
    return MPI_Finalize();
}
