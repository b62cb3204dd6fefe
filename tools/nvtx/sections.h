/* Sections as NVTX start/end ranges: one range for each start. */
#ifndef LAPSE_NVTX_SECTIONS_H
#define LAPSE_NVTX_SECTIONS_H

#include "support/thread_table.h"

#include <lapse/types.h>

/* Each is called inside the thread's record, and may leave it. */

/* 0, which stands for no section, if memory ran out. */
uint32_t section_create(struct thread_head *thread, const char *name,
                        const lapse_attributes *attributes);
void section_start(struct thread_head *thread, uint32_t id);
/* Ends this thread's latest range of the section, else the oldest of another thread. */
void section_stop(struct thread_head *thread, uint32_t id);
/* Ends the ranges that are open. */
void section_destroy(struct thread_head *thread, uint32_t id);

/* Needs the thread table's lock. */
void sections_end_all(void);

#endif
