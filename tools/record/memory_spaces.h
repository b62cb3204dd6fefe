/* Live and peak bytes for each memory space and each label in it. Call these with the record lock
 * held, and with names that the spool holds. */
#ifndef LAPSE_RECORD_MEMORY_SPACES_H
#define LAPSE_RECORD_MEMORY_SPACES_H

#include "record/names.h"

/* These return the space's new total, or false if nothing changed. */
bool memory_allocated(const struct name *space, const struct name *label, const void *data,
                      uint64_t bytes, uint64_t *live);
bool memory_freed(const struct name *space, const void *data, uint64_t *live);
/* Each peak starts again from what is live. */
void memory_reset_peaks(void);
void memory_forget(void);

#endif
