/* rank_program [fast|slow|die|fail|hang] [RANKS]. It works, and then meets RANKS others in a file.
 */
#include <fcntl.h>
#include <lapse/lapse.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

/* The file gets a byte from each, and may serve again. */
static void barrier(long ranks) {
    int fd = open("barrier", O_WRONLY | O_CREAT | O_APPEND, 0666);
    if (write(fd, "x", 1) != 1)
        abort();
    off_t goal = (lseek(fd, 0, SEEK_CUR) + ranks - 1) / ranks * ranks;
    while (lseek(fd, 0, SEEK_END) < goal)
        usleep(1000);
    close(fd);
}

int main(int argc, char **argv) {
    const char *role = argc > 1 ? argv[1] : "fast";
    long ranks = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
#endif
    barrier(ranks);
    lapse_region_push("work");
    usleep(strcmp(role, "slow") == 0 ? 1000000 : 1000);
    lapse_region_pop();
    lapse_region_push("barrier");
    lapse_mark("before");
    barrier(ranks);
    lapse_mark("after");
    lapse_region_pop();
    lapse_region_push(role);
    barrier(ranks);
    if (strcmp(role, "die") == 0)
        raise(SIGKILL);
    if (strcmp(role, "hang") == 0 && puts("ready") >= 0 && fflush(stdout) == 0)
        for (;;)
            pause();
    lapse_region_pop();
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return strcmp(role, "fail") == 0 ? 3 : 0;
}
