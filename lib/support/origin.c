#include "support/origin.h"

#include "support/clock.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

static struct origin found;

/* A constructor that runs before this one may already have asked. */
__attribute__((constructor)) static void find(void) {
    static char directory[PATH_MAX];
    if (found.directory)
        return;
    int saved_errno = errno;
    found = (struct origin){getcwd(directory, sizeof directory) ? directory : ".",
                            clock_nanoseconds(CLOCK_MONOTONIC), getpid()};
    errno = saved_errno;
}

const struct origin *origin(void) {
    find();
    return &found;
}

void origin_defer_to(const lapse_host *host) {
    if (host->start_directory && host->start_ns <= origin()->monotonic_ns)
        found = (struct origin){host->start_directory, host->start_ns, host->start_pid};
}
