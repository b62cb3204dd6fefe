/* An MPI program that knows nothing of Lapse, and has two faults for it to find.
 *
 *     mpicc -O2 -g particles.c -o particles -lm
 *     lapse run -- mpirun -n 2 ./particles           # the last rank has too many particles
 *     lapse run -- mpirun -n 2 ./particles --hang    # it also waits for the wrong tag
 *
 * Each rank moves particles on a line, and passes their centre on to the next rank. */
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    STEPS = 100,
    FEW = 1000,
    MANY = 2000,
    CENTRE_TAG = 1,
    WRONG_TAG = 2
};

static const double time_step = 1e-3;
static double position[MANY], velocity[MANY], force[MANY];

/* Not inlined, so that it has a line of its own in the report. */
__attribute__((noinline)) static void compute_forces(int count, double other_centre) {
    for (int i = 0; i < count; i++) {
        double sum = other_centre - position[i];
        for (int j = 0; j < count; j++) {
            double gap = position[j] - position[i];
            sum += gap / sqrt(gap * gap + 1) / count;
        }
        force[i] = sum;
    }
}

/* Returns the kinetic energy. */
static double move_particles(int count) {
    double energy = 0;
    for (int i = 0; i < count; i++) {
        velocity[i] += time_step * force[i];
        position[i] += time_step * velocity[i];
        energy += velocity[i] * velocity[i] / 2;
    }
    return energy;
}

static double exchange_centres(int count, int rank, int ranks, int awaited_tag) {
    double centre = 0;
    for (int i = 0; i < count; i++)
        centre += position[i] / count;
    MPI_Sendrecv_replace(&centre, 1, MPI_DOUBLE, (rank + 1) % ranks, CENTRE_TAG,
                         (rank + ranks - 1) % ranks, awaited_tag, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    return centre;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const bool last = rank == ranks - 1;
    const bool hangs = last && argc > 1 && strcmp(argv[1], "--hang") == 0;
    const int count = last ? MANY : FEW;
    for (int i = 0; i < count; i++)
        position[i] = rank + (double)i / count;

    double energy = 0;
    for (int step = 0; step < STEPS; step++) {
        int tag = hangs && step == 7 ? WRONG_TAG : CENTRE_TAG;
        compute_forces(count, exchange_centres(count, rank, ranks, tag));
        energy = move_particles(count);
        MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("The kinetic energy after %d steps is %.4f\n", STEPS, energy);
    MPI_Finalize();
    return 0;
}
