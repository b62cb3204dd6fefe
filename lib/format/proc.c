#include "format/proc.h"

#include "support/compiler.h"
#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct proc_status proc_status(int32_t pid) {
    struct proc_status status = {0};
    char path[32] = "/proc/self/stat";
    char text[1024];
    if (pid)
        snprintf(path, sizeof path, "/proc/%d/stat", pid);
    file_read_start(path, text, sizeof text);
    /* Field 2, the name, may hold spaces and brackets. */
    const char *name = strchr(text, '(');
    const char *fields[23] = {[2] = strrchr(text, ')')};
    for (size_t i = 3; i < COUNT_OF(fields) && fields[i - 1]; i++)
        fields[i] = strchr(fields[i - 1] + 1, ' ');
    /* A main thread that has left by pthread_exit is a zombie too, but has company. */
    if (!name || !fields[22] || (strchr("ZX", fields[3][1]) && strtol(fields[20], NULL, 10) <= 1))
        return status;
    snprintf(status.name, sizeof status.name, "%.*s", (int)(fields[2] - name - 1), name + 1);
    status.pid = (int32_t)strtol(text, NULL, 10);
    status.parent = (int32_t)strtol(fields[4], NULL, 10);
    status.birth = strtoull(fields[22], NULL, 10);
    return status;
}

bool proc_times(int32_t tid, struct proc_times *times) {
    char path[48] = "/proc/self/schedstat";
    char text[96];
    if (tid)
        snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", tid);
    if (file_read_start(path, text, sizeof text) <= 0)
        return false;
    char *rest = NULL;
    times->running_ns = strtoull(text, &rest, 10);
    times->queued_ns = strtoull(rest, NULL, 10);
    return true;
}
