/* What /proc says about a process. */
#ifndef LAPSE_FORMAT_PROC_H
#define LAPSE_FORMAT_PROC_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_ANCESTORS = 16 /* that a search looks at */
};

struct proc_status {
    char name[16];
    int32_t pid, parent;
    uint64_t birth; /* 0 if the process is gone, or dead and not yet waited for */
};

/* A `pid` of 0 is this process. */
struct proc_status proc_status(int32_t pid);

/* How long a thread has been on a CPU, and in the queue for one. */
struct proc_times {
    uint64_t running_ns, queued_ns;
};

/* For a thread of this process; a `tid` of 0 is its first. False if the kernel does not say. */
bool proc_times(int32_t tid, struct proc_times *times);

#endif
