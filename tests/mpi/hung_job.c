/* Four ranks that hang, or only look as if they did, in the way that the argument names. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank;
static int out, in[2];

/* Rank 2 has the wrong tag for its right neighbour, in a communicator with the ranks reversed. */
static void wrong_tag(void) {
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    int right = 3 - (rank + 1) % 4, left = 3 - (rank + 3) % 4;
    for (int step = 0;; step++) {
        MPI_Request requests[4];
        MPI_Irecv(&in[0], 1, MPI_INT, right, 1, reversed, &requests[0]);
        MPI_Irecv(&in[1], 1, MPI_INT, left, 0, reversed, &requests[1]);
        MPI_Isend(&out, 1, MPI_INT, left, 1, reversed, &requests[2]);
        MPI_Isend(&out, 1, MPI_INT, right, rank == 2 && step == 3 ? 99 : 0, reversed, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        MPI_Allreduce(&out, in, 1, MPI_INT, MPI_SUM, reversed);
    }
}

/* Rank 0 has rank 1's message, and waits for that of rank 2, which is busy. Rank 1 waits for it. */
static void slow_neighbour(void) {
    MPI_Request requests[2];
    if (rank == 0) {
        MPI_Irecv(&in[0], 1, MPI_INT, 1, 0, WORLD, &requests[0]);
        MPI_Irecv(&in[1], 1, MPI_INT, 2, 0, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    if (rank == 1)
        MPI_Send(&out, 1, MPI_INT, 0, 0, WORLD);
    if (rank == 2)
        pause();
}

/* A tag for each step, and more steps than a rank keeps counts for. */
static void many_tags(void) {
    for (int step = 0; rank == 0 && step < 5000; step++)
        MPI_Send(&out, 1, MPI_INT, 1, step, WORLD);
    for (int step = 0; rank == 1; step++)
        MPI_Recv(in, 1, MPI_INT, 0, step, WORLD, MPI_STATUS_IGNORE);
}

static void *idle(void *unused) {
    pause();
    return unused;
}

int main(int argc, char **argv) {
    const char *way = argv[1];
    int level = 0;
    MPI_Init_thread(&argc, &argv,
                    strcmp(way, "helper_thread") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Barrier(WORLD);
    puts("ready");
    fflush(stdout);
    pthread_t thread;
    if (strcmp(way, "wrong_tag") == 0)
        wrong_tag();
    if (strcmp(way, "many_tags") == 0)
        many_tags();
    if (strcmp(way, "slow_neighbour") == 0)
        slow_neighbour();
    if (strcmp(way, "both_send") == 0 && rank < 2)
        MPI_Ssend(&out, 1, MPI_INT, 1 - rank, 4, WORLD);
    if (strcmp(way, "any_source") == 0 && rank == 1)
        MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 4, WORLD, MPI_STATUS_IGNORE);
    if (strcmp(way, "helper_thread") == 0 && rank == 1 &&
        pthread_create(&thread, NULL, idle, NULL) == 0)
        MPI_Recv(in, 1, MPI_INT, 0, 4, WORLD, MPI_STATUS_IGNORE);
    if (strcmp(way, "mismatch") == 0 && rank == 2)
        MPI_Allreduce(&out, in, 1, MPI_INT, MPI_SUM, WORLD);
    if (strcmp(way, "stopped") == 0 && rank == 2)
        raise(SIGSTOP);
    do
        MPI_Barrier(WORLD);
    while (strcmp(way, "healthy") == 0 && usleep(10000) == 0);
    return MPI_Finalize();
}
