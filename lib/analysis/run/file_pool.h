/* Reads many files at once. A parallel file system is slow to answer an open, but answers many side
 * by side, so there are more threads than cores. */
#ifndef LAPSE_ANALYSIS_RUN_FILE_POOL_H
#define LAPSE_ANALYSIS_RUN_FILE_POOL_H

#include <stddef.h>

enum {
    POOL_MOST_THREADS = 32
};

struct pool_job {
    size_t first, end; /* the indices */
    size_t threads;    /* from 1 to POOL_MOST_THREADS */
    /* Called for each index, on any thread. */
    void (*read)(void *context, size_t index);
    /* Unless it is NULL: called after `read`, one index at a time and in rising order. No two
     * indices between their `read` and their `take` are equal modulo POOL_MOST_THREADS. */
    void (*take)(void *context, size_t index);
    void *context;
};

/* Returns when all is done. The caller's thread works too, so this cannot fail. */
void pool_run(struct pool_job job);

#endif
