/* Each rank's and thread's own figures in the rows of a whole run, which merging would lose. They
 * are the JSON's "by_rank". */
#ifndef LAPSE_ANALYSIS_PROFILE_RANK_ROWS_H
#define LAPSE_ANALYSIS_PROFILE_RANK_ROWS_H

#include "support/vector.h"

#include <stdint.h>

/* A rank, or one of the threads of a rank that has several. */
struct rank_part {
    int32_t rank;
    int32_t thread, pid; /* 0 for the whole rank */
    const char *name;    /* a thread's */
    double wall_s;       /* the rank's */
};

struct rank_cell {
    uint32_t part : 27, table : 5;
    uint32_t row;
    uint64_t calls;
    double total, self, overlap; /* a thread has only the first */
};

/* All zero is empty. */
struct rank_rows {
    VECTOR(struct rank_part) parts; /* each rank, and then its threads */
    VECTOR(struct rank_cell) cells; /* by part, then by table */
    bool is_cut;                    /* rows were left out to bound the size */
};

#endif
