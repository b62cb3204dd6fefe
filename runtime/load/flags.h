/* The --kokkos-tools-* flags. */
#ifndef LAPSE_LOAD_FLAGS_H
#define LAPSE_LOAD_FLAGS_H

#include <stdbool.h>

struct flags {
    const char *tools; /* in argv; NULL if not given */
    char *arguments;   /* the caller frees it; NULL if not given */
    bool help;
};

/* Removes them from argv, unless Kokkos is linked in and has yet to read them. Not under
 * host_lock. */
struct flags flags_take(int *argc, char **argv);

#endif
