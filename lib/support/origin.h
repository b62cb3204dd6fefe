/* Where and when the program began, as near as a library can tell: when the library was loaded. */
#ifndef LAPSE_SUPPORT_ORIGIN_H
#define LAPSE_SUPPORT_ORIGIN_H

#include <lapse/tool.h>

/* A forked child keeps its parent's. */
struct origin {
    const char *directory;
    uint64_t monotonic_ns;
    int32_t pid;
};

const struct origin *origin(void);
/* Each library has its own copy of this module. A tool takes its host's, if that is older. */
void origin_defer_to(const lapse_host *host);

#endif
