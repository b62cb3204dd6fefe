/* What /proc says about a process. */
#ifndef LAPSE_FORMAT_PROC_H
#define LAPSE_FORMAT_PROC_H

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

#endif
