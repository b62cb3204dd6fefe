/* Sections and ranges. A name's time counts once on a thread, from the oldest of its open starts.
 */
#ifndef LAPSE_RECORDER_CALLS_SECTIONS_H
#define LAPSE_RECORDER_CALLS_SECTIONS_H

#include "recorder/calls/thread.h"

/* These are hooks. `attributes` may be NULL. */
void section_create(const char *text, uint32_t *id);
void section_create_with(const char *text, const lapse_attributes *attributes, uint32_t *id);
void range_create(const char *text, const lapse_attributes *attributes, uint32_t *id);
void section_start(uint32_t id);
void section_stop(uint32_t id);
void section_destroy(uint32_t id);

/* See place_with_sections in recorder.h. */
uint32_t sections_node(struct thread *thread, uint32_t parent, bool watches);
/* After a jump out of a hook. */
void sections_repair(struct thread *thread);
/* In a forked child. */
void sections_forget(void);

#endif
