/* Which process of which run this is, found without MPI. */
#ifndef LAPSE_FORMAT_IDENTITY_H
#define LAPSE_FORMAT_IDENTITY_H

#include <stdbool.h>
#include <stdint.h>

/* Part of the spool format. Texts end with a NUL and may hold any other byte. */
struct identity {
    char run[128];
    char host[72];
    char program[64];
    char pid_space[64]; /* boot id and pid namespace: where `pid` has its meaning */
    uint64_t birth;     /* the kernel's start time of the process, which tells reused pids apart */
    int32_t pid;
    int32_t rank;   /* 0 without a launcher */
    int32_t ranks;  /* 1 without a launcher; 0 if the launcher does not say */
    int32_t forked; /* 1 in a child that a process of this run and rank forked */
};

enum liveness {
    LIVENESS_DEAD,
    LIVENESS_ALIVE,
    LIVENESS_UNKNOWN /* on another host, or in another container */
};

/* Fills in this process. If `identity` holds a run already, this is a forked child, and keeps it.
 */
void identity_find(struct identity *identity, const char *output_directory);
/* Whether `run` is `outer`, or that of a launch under a LAPSE_RUN of `outer`. */
bool identity_run_is_within(const char *run, const char *outer);
enum liveness identity_liveness(const struct identity *identity);

#endif
