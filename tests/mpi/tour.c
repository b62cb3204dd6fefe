/* Calls of every kind, on two ranks, with sizes that calls_test.cpp knows. */
#include <lapse/lapse.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank, other;
static int out[64], in[64];

static void messages(void) {
    LAPSE_REGION("messages");
    MPI_Request requests[2];
    MPI_Datatype triple;
    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    MPI_Irecv(in, 64, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 2, triple, other, 5, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Send(out, 9, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Recv_init(in, 5, MPI_INT, other, 6, MPI_COMM_WORLD, &requests[0]);
    MPI_Send_init(out, 5, MPI_INT, other, 6, MPI_COMM_WORLD, &requests[1]);
    for (int round = 0; round < 3; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Type_free(&triple);

    /* Its ranks are in the opposite order. */
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, other, &reversed);
    MPI_Sendrecv(out, 1 + rank, MPI_INT, rank, 7, in, 2, MPI_INT, rank, 7, reversed,
                 MPI_STATUS_IGNORE);
    MPI_Comm_set_errhandler(reversed, MPI_ERRORS_RETURN);
    if (MPI_Ssend(out, 1, MPI_INT, 99, 0, reversed) == MPI_SUCCESS ||
        MPI_Ssend(out, 1, MPI_DATATYPE_NULL, 0, 0, reversed) == MPI_SUCCESS)
        abort();
    MPI_Comm_free(&reversed);
}

static void collectives(void) {
    int counts[] = {2, 3}, starts[] = {0, 2}, sum = rank + 1;
    int own_counts[] = {counts[rank], counts[rank]}, own_starts[] = {0, 3};
    MPI_Request request;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(out, 7, MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, counts, starts, MPI_INT, MPI_COMM_WORLD);
    MPI_Scatterv(out, rank ? NULL : counts, starts, rank ? MPI_DATATYPE_NULL : MPI_INT, in,
                 counts[rank], MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Alltoallv(out, counts, starts, MPI_INT, in, own_counts, own_starts, MPI_INT,
                  MPI_COMM_WORLD);
    MPI_Ialltoall(out, 4, MPI_INT, in, 4, MPI_INT, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm ring;
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){1}, 0, &ring);
    MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, ring);
    MPI_Comm_free(&ring);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("sum %d\n", sum);
}

static void window_and_file(void) {
    MPI_Win window;
    int *memory = NULL;
    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 10, MPI_INT, other, 0, 10, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 44 * rank, out, 11, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void poll_in_vain(void) {
    for (int found = 0, tries = 0; tries < 1000; tries++)
        MPI_Iprobe(other, 99, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void *exchange(void *tag) {
    for (int round = 0, got = 0; round < 20; round++)
        MPI_Sendrecv_replace(&got, 1, MPI_INT, other, *(int *)tag, other, *(int *)tag,
                             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return NULL;
}

int main(int argc, char **argv) {
    int level = 0, tags[] = {20, 21};
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    other = 1 - rank;
    messages();
    collectives();
    window_and_file();
    poll_in_vain();
    pthread_t thread;
    pthread_create(&thread, NULL, exchange, &tags[0]);
    exchange(&tags[1]);
    pthread_join(thread, NULL);
    return MPI_Finalize();
}
