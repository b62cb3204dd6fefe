/* Sections as NVTX start/end ranges: one range for each start. */
#ifndef LAPSE_NVTX_SECTIONS_H
#define LAPSE_NVTX_SECTIONS_H

#include <lapse/types.h>

/* 0, which stands for no section, if memory ran out. */
uint32_t section_create(const char *name, const lapse_attributes *attributes);
void section_start(uint32_t id);
/* Ends this thread's latest range of the section, else the oldest of another thread. */
void section_stop(uint32_t id);
/* Ends the ranges that are open. */
void section_destroy(uint32_t id);
void sections_end_all(void);

/* Held over a fork. The child forgets the parent's ranges before it unlocks. */
void sections_lock(void);
void sections_forget_ranges(void);
void sections_unlock(void);

#endif
