/* Which tools the flags, variables and config file ask for. */
#ifndef LAPSE_LOAD_CHOICE_H
#define LAPSE_LOAD_CHOICE_H

#include <stdbool.h>
#include <stdint.h>

enum starter {
    STARTED_BY_CALL,
    STARTED_BY_KOKKOS,
    STARTED_BY_EXIT /* of a process that has made no call. Only tools that attach are begun */
};

struct choice {
    char *list; /* the caller frees it; may be NULL */
    enum starter starter;
    uint64_t kokkos_version; /* of the tool interface, if Kokkos is the starter */
    bool is_from_flag;
    bool defaults_to_timer;
    bool has_kokkos;
    bool kokkos_gets_no_tool; /* no variable or flag that this Kokkos reads is set */
};

/* Fills in a choice that has its starter, and opens the tools' libraries. `flag` is the list that
 * lapse_init found, or NULL. host_lock must not be held. */
void choice_make(struct choice *choice, const char *flag);
/* Whether the settings named any when liblapse was loaded. */
bool choice_names_tools(void);

#endif
