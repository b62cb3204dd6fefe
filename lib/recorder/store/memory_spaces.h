/* Live and peak bytes for each memory space and each label in it. Call these with names that the
 * spool holds, and between memory_lock and memory_unlock. */
#ifndef LAPSE_RECORDER_STORE_MEMORY_SPACES_H
#define LAPSE_RECORDER_STORE_MEMORY_SPACES_H

#include "recorder/store/names.h"

/* Lighter than the record lock, which comes after it: programs allocate often. */
void memory_lock(void);
void memory_unlock(void);

/* These return the space's new total, or false if nothing changed. */
bool memory_allocated(const struct name *space, const struct name *label, const void *data,
                      uint64_t bytes, uint64_t *live);
bool memory_freed(const struct name *space, const void *data, uint64_t *live);
/* Each peak starts again from what is live. */
void memory_reset_peaks(void);
/* In a forked child, without the lock. */
void memory_forget(void);

#endif
