/* Which tools run, from the first call to the end of the process. */
#ifndef LAPSE_LOAD_LIFE_H
#define LAPSE_LOAD_LIFE_H

#include "dispatch/tool_set.h"

/* Reads the settings, and begins the tools that they name. */
COLD void life_start(void);

ALWAYS_INLINE void life_ensure_started(void) {
    if (UNLIKELY(!LOAD_ACQUIRE(dispatch.has_started)))
        life_start();
}

/* Starts the host on behalf of Kokkos, and keeps lapse_finalize waiting until Kokkos has left.
 * Returns false if there should be tools and are none. */
bool life_kokkos_enters(uint64_t interface_version);
void life_kokkos_leaves(void);

void life_pass_arguments(int argc, char **argv);
void life_print_help(char *program);
void life_set_fence(void (*fence)(uint32_t device), bool is_kokkos);

#endif
