/* Which tools the flags, variables and config file ask for. */
#ifndef LAPSE_LOAD_CHOICE_H
#define LAPSE_LOAD_CHOICE_H

#include <stdbool.h>

struct choice {
    char *list; /* the caller frees it; may be NULL */
    bool is_from_flag;
    bool defaults_to_timer;
    bool has_kokkos;
    bool kokkos_gets_no_tool; /* no variable or flag that this Kokkos reads is set */
};

/* Chooses, and opens the tools' libraries. `flag` is the list that lapse_init found, or NULL.
 * host_lock must not be held. */
struct choice choice_make(const char *flag, bool as_guest);

#endif
