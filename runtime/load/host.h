/* The way in for every event that does not take a fast path. */
#ifndef LAPSE_LOAD_HOST_H
#define LAPSE_LOAD_HOST_H

#include "dispatch/audience.h"
#include "dispatch/thread.h"

#include <lapse/lapse.h>
#include <string.h>

extern HIDDEN bool host_has_started;

/* Reads the settings and loads the tools that they name. */
COLD void host_start(void);

ALWAYS_INLINE void host_ensure_started(void) {
    if (UNLIKELY(!LOAD_ACQUIRE(host_has_started)))
        host_start();
}

/* The calling thread, with the tools loaded. NULL if the event is to be ignored: nothing listens,
 * memory ran out, or it comes from a hook or signal handler while this thread holds host_lock. */
ALWAYS_INLINE struct thread *host_enter(void) {
    host_ensure_started();
    if (!LOAD(lapse_listening) || UNLIKELY(lock_is_mine(&host_lock)))
        return NULL;
    return thread_self();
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
