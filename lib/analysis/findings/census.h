/* What the findings need to know of each rank. It is taken while a run is read, as merging loses
 * it, and is kept small: a job can have 100,000 ranks. */
#ifndef LAPSE_ANALYSIS_FINDINGS_CENSUS_H
#define LAPSE_ANALYSIS_FINDINGS_CENSUS_H

#include "analysis/findings/slowdown.h"

#define NOTICEABLE_SHARE 0.01

enum {
    MOST_GROUPS = 64 /* ranks that fit none of so many are compared with nobody */
};

/* A rank's own time in a row that is no MPI call: a region's self time, or a section's total. */
struct row_time {
    uint32_t row; /* of the census's rows */
    float seconds;
};

struct census_rank {
    int32_t rank;
    uint32_t group;
    uint32_t first_time, time_count; /* only rows with a noticeable share of its time */
    uint32_t function_count;         /* the times after those are functions' CPU times */
    bool is_complete;
    bool has_mpi;
    bool is_starved;
    double wall_s;
    struct mpi_rank mpi;
    double mpi_calls;   /* but tests and probes */
    double mpi_other_s; /* in I/O and in making communicators, which take time with no waiting */
    float sampled_s;    /* CPU time in its functions, which leaves out MPI */
    float sample_s;     /* the CPU time that one sample stands for */
    float cpu_s, cpu_wait_s; /* running; ready to run, with no CPU */
};

/* Ranks with the same job to do. */
struct rank_group {
    const char *program;
    VECTOR(uint32_t) large_rows;
};

/* All zero is empty. */
struct census {
    struct texts texts;
    struct rows rows;            /* their names and kinds */
    VECTOR(uint64_t) row_groups; /* for each row, a bit for each group that has it */
    VECTOR(struct rank_group) groups;
    VECTOR(struct census_rank) ranks;
    VECTOR(struct row_time) times;
    slowdown_list slowdowns;
    bool failed; /* memory ran out */
};

/* Takes one rank's own profile. Ranks come in rising order. */
void census_add_rank(struct census *census, const struct profile *profile);
void census_free(struct census *census);

#endif
