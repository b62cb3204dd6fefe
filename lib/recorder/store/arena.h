/* The recorder's private memory. It comes straight from the
 * kernel, so a hook works inside a signal handler or the program's own malloc. It is never freed,
 * because threads may still be recording when the process ends. */
#ifndef LAPSE_RECORDER_STORE_ARENA_H
#define LAPSE_RECORDER_STORE_ARENA_H

#include "recorder/store/lock.h"

#include <stddef.h>

/* Zeroed, on cache lines of its own. NULL, with a message, if memory has run out. */
void *arena_allocate(size_t size);
/* Zeroed pages, which the caller may unmap. NULL as above. */
void *arena_pages(size_t size);
/* A longer copy of an array from the arena. */
void *arena_grow(const void *items, size_t used, size_t size);
void arena_say_exhausted(void);

static inline size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

#endif
