/* The jobs that seeded_job can play. */
#ifndef LAPSE_TESTS_MPI_JOB_SHAPES_H
#define LAPSE_TESTS_MPI_JOB_SHAPES_H

enum job_shape {
    SOME_ARE_LATE,
    LATE_ONE_MOVES,
    EVEN,
    MASTER_AND_WORKERS,
    TWO_MODELS,
    POLLING_WAITERS,
    SHAPES
};

#endif
