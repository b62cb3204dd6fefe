/* A plugin that only reads the counter: the floor for a call with cold caches. */
#include "support/clock.h"

#include <lapse/tool.h>

static volatile uint64_t tick;

LAPSE_HOOK(push_profile_region)(const char *name) {
    (void)name;
    tick = clock_read(true);
}

LAPSE_HOOK(pop_profile_region)(void) {
    tick = clock_read(true);
}
