/* A job whose shape follows from a seed. Each rank prints what it was meant to be, and for how long
 * it worked by its own clock. The regions' names are chosen to mislead. */
#include "job_shapes.h"

#include <lapse/lapse.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    STEPS = 6,
    SHORT_US = 2000,
    LONG_US = 40000
};

static int rank, size;
static double worked_s;

static void work(const char *name, unsigned microseconds) {
    double began = MPI_Wtime();
    lapse_region_push(name);
    usleep(microseconds);
    lapse_region_pop();
    worked_s += MPI_Wtime() - began;
}

static void meet(int way) {
    int out = 0, in[2], left = (rank + size - 1) % size, right = (rank + 1) % size;
    MPI_Request requests[2];
    if (way == 0) {
        MPI_Allreduce(&out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    } else if (way == 1) {
        MPI_Reduce(&out, in, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
        MPI_Bcast(in, 1, MPI_INT, 0, MPI_COMM_WORLD);
    } else {
        for (int hop = 1; hop < size; hop++) {
            MPI_Irecv(in, 1, MPI_INT, left, 0, MPI_COMM_WORLD, &requests[0]);
            MPI_Isend(&out, 1, MPI_INT, right, 0, MPI_COMM_WORLD, &requests[1]);
            MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        }
    }
}

static void meet_by_polling(void) {
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        usleep(3000);
}

static void serve(void) {
    int task = 0;
    for (int done = 0; done < size - 1; done++)
        MPI_Recv(&task, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    static const char *const names[] = {"halo_wait", "force", "MPI_Allreduce", "barrier", "sum"};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long seed = strtol(argv[1], NULL, 10);
    unsigned short state[] = {1, (unsigned short)seed, (unsigned short)(seed * 7919)};
    enum job_shape shape = (enum job_shape)(seed % SHAPES);
    bool is_chosen = (1 + nrand48(state) / 7 % ((1 << size) - 2)) >> rank & 1;
    int way = (int)(nrand48(state) / 7 % 3);
    long name = nrand48(state) / 7 % 5;
    const char *work_name = names[name];
    MPI_Barrier(MPI_COMM_WORLD);
    for (int step = 0; step < STEPS * (shape == LATE_ONE_MOVES ? size : 1); step++) {
        if (shape == MASTER_AND_WORKERS && rank == 0) {
            serve();
            continue;
        }
        bool is_long = shape == LATE_ONE_MOVES
                           ? step % size == rank
                           : is_chosen || shape == EVEN || shape == MASTER_AND_WORKERS;
        if (shape == TWO_MODELS)
            work(is_chosen ? "ocean" : "atmosphere", is_chosen ? LONG_US : LONG_US / 2);
        else
            work(work_name, is_long ? LONG_US : SHORT_US);
        LAPSE_REGION(names[(name + 1) % 5]);
        if (shape == MASTER_AND_WORKERS)
            MPI_Send(&step, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        else if (shape == POLLING_WAITERS)
            meet_by_polling();
        else
            meet(way);
    }
    printf("{\"rank\": %d, \"chosen\": %d, \"work\": \"%s\", \"worked_s\": %f}\n", rank, is_chosen,
           work_name, worked_s);
    return MPI_Finalize();
}
