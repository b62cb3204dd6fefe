/* A row's time in a set of runs, and its noise. docs/comparing.md states the statistic. */
#ifndef LAPSE_ANALYSIS_COMPARE_ESTIMATE_H
#define LAPSE_ANALYSIS_COMPARE_ESTIMATE_H

#include "analysis/compare/run_set.h"

/* For how long Linux lets one of two busy threads have a CPU. */
#define TIME_SLICE_S 0.004

/* What is taken of each run. */
enum basis {
    BASIS_TIME,          /* that of the slowest rank's busiest thread */
    BASIS_FASTEST_CALL,  /* the time if every call had been as fast as the fastest */
    BASIS_LESS_CPU_WAIT, /* the time, less the run's share of waiting for a CPU */
    BASIS_QUICKEST_RANK, /* of an MPI call: the others' time is their wait for that rank */
    BASES
};

struct estimate {
    double seconds; /* NAN if no run has the row, or the basis does not suit it */
    double noise_s; /* 0 for one run */
};

/* `named` is a timed row, or NULL for the wall time. `scratch` has room for a number a run. */
struct estimate estimate_of(const struct run_set *set, const struct row *named, enum basis basis,
                            double *scratch);
/* As the JSON names it. */
const char *basis_word(enum basis basis);

#endif
