/* A range is a section that is started once, and keeps its own time however many of its name are
 * open. */
#ifndef LAPSE_RECORDER_CALLS_RANGES_H
#define LAPSE_RECORDER_CALLS_RANGES_H

#include "recorder/calls/section_parts.h"

void start_range(struct thread *thread, struct section *section);
void stop_range(struct section *section, const struct ending *ending);
/* In a forked child. */
void ranges_forget(void);

#endif
