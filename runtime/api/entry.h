/* The way in for every event that does not take the direct path. */
#ifndef LAPSE_API_ENTRY_H
#define LAPSE_API_ENTRY_H

#include "dispatch/lock.h"
#include "load/life.h"

#include <lapse/lapse.h>
#include <string.h>

/* Starts the tools if need be. False if the event is to be ignored: nothing listens, or it comes
 * from a hook or signal handler while this thread holds host_lock. */
ALWAYS_INLINE bool host_listens(void) {
    if (!LOAD(lapse_listening))
        return false;
    life_ensure_started();
    return LOAD(lapse_listening) && LIKELY(!lock_is_mine(&host_lock));
}

#define UNNAMED "(unnamed)"

static inline const char *name_or_unnamed(const char *name) {
    return LIKELY(name) ? name : UNNAMED;
}

static inline lapse_space space_named(const char *name) {
    lapse_space space = {"Host"};
    if (name)
        strncpy(space.name, name, sizeof space.name - 1);
    return space;
}

/* For a tool that has only the richer form of a hook. */
static const lapse_attributes no_attributes = {.size = sizeof no_attributes};

/* The caller's attributes, which may be older or newer than ours, in `whole`. NULL for NULL. */
static inline const lapse_attributes *whole_attributes(const lapse_attributes *given,
                                                       lapse_attributes *whole) {
    if (!given || LIKELY(given->size >= sizeof *given))
        return given;
    memset(whole, 0, sizeof *whole);
    memcpy(whole, given, given->size);
    whole->size = sizeof *whole;
    return whole;
}

#endif
