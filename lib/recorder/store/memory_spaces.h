/* Live and peak bytes for each memory space and each label in it. Call these between memory_lock
 * and memory_unlock. */
#ifndef LAPSE_RECORDER_STORE_MEMORY_SPACES_H
#define LAPSE_RECORDER_STORE_MEMORY_SPACES_H

#include "format/spool_format.h"

/* Lighter than the record lock, which comes after it: programs allocate often. False if a thread
 * that has jumped out of a call keeps it. */
bool memory_lock(void);
/* Does nothing unless the calling thread has the lock. */
void memory_unlock(void);

/* These give the space's new total, or return false if nothing changed. */
bool memory_allocated(uint32_t space, uint32_t label, const void *data, uint64_t bytes,
                      uint64_t *live);
bool memory_freed(uint32_t space, const void *data, uint64_t *live);
/* Each peak starts again from what is live. */
void memory_reset_peaks(void);
/* In a forked child, without the lock. */
void memory_forget(void);

#endif
