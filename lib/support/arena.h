/* Memory for what runs inside a program's calls. It comes straight from the kernel with no lock, so
 * it can be had in a signal handler or inside the program's own malloc. It is never unmapped,
 * because threads may still be using it when the process ends. */
#ifndef LAPSE_SUPPORT_ARENA_H
#define LAPSE_SUPPORT_ARENA_H

#include <stddef.h>

/* Zeroed, on cache lines of its own. NULL, with a message, if memory has run out. */
void *arena_allocate(size_t size);
/* Zeroed pages, which the caller may unmap. NULL as above. */
void *arena_pages(size_t size);
/* Gives the whole pages among these bytes back to the kernel. They then read as zeros. */
void arena_release(void *memory, size_t size);
void arena_say_exhausted(void);
/* What has been allocated and not released. Other pages count as their user says. */
size_t arena_held_bytes(void);
void arena_count(ptrdiff_t bytes);

#endif
