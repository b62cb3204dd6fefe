/* Waiting for devices on the tools' behalf, by the function that the program has supplied. */
#ifndef LAPSE_DISPATCH_FENCE_H
#define LAPSE_DISPATCH_FENCE_H

#include "dispatch/audience.h"

/* What tools get as their fence. The fences that the program announces inside it are hidden. */
void fence_devices(uint32_t device);

/* As Kokkos does, fences before a hook if a tool that has it wants that. `has_hook` is an
 * expression in `tool`. */
#define FENCE_IF_WANTED(audience, has_hook, device)                                                \
    do {                                                                                           \
        bool wanted_ = false;                                                                      \
        if (UNLIKELY(LOAD(hearing.fence)))                                                         \
            EACH_TOOL (tool, audience)                                                             \
                wanted_ |= LOAD(tool->wants_fences) && (has_hook);                                 \
        if (wanted_)                                                                               \
            fence_devices(device);                                                                 \
    } while (0)

#endif
