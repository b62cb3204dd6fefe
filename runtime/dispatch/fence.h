/* Waiting for devices on the tools' behalf, by the function that the program has supplied. */
#ifndef LAPSE_DISPATCH_FENCE_H
#define LAPSE_DISPATCH_FENCE_H

#include "dispatch/tool_set.h"

/* The fences that are announced meanwhile are hidden, but for Kokkos's: a tool written for Kokkos
 * gets those that are made for its sake, as it would from Kokkos itself. */
struct fencing {
    unsigned for_tools; /* a bit for each index */
    const char *name;   /* in place of the announced one, or NULL */
};

/* What tools get as their fence. */
void fence_on_request(uint32_t device);
void fence_before_hook(uint32_t device, unsigned for_tools);

/* As Kokkos does, fences before a hook if a tool that has it wants that. `has_hook` is an
 * expression in `tool`. */
#define FENCE_IF_WANTED(set, has_hook, device)                                                     \
    do {                                                                                           \
        unsigned wanting_ = 0;                                                                     \
        if (UNLIKELY(LOAD(dispatch.fence)))                                                        \
            EACH_TOOL (tool, set)                                                                  \
                wanting_ |= LOAD(tool->wants_fences) && (has_hook) ? 1U << tool->index : 0;        \
        if (wanting_)                                                                              \
            fence_before_hook(device, wanting_);                                                   \
    } while (0)

#endif
