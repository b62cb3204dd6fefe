/* The recorder's private memory and the lock for all its slow paths. Memory comes straight from the
 * kernel, so a hook works inside a signal handler or the program's own malloc. It is never freed,
 * because threads may still be recording when the process ends. */
#ifndef LAPSE_RECORD_ARENA_H
#define LAPSE_RECORD_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Recursive. Take no other lock while holding it. */
void record_lock(void);
void record_unlock(void);
/* With the lock held: is it held more than once? */
bool record_lock_is_nested(void);
void record_lock_after_fork(void);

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
