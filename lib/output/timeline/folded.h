/* Folded stacks, as flame-graph tools read them: "step;solve 1200" is 1,200 ns of self time. */
#ifndef LAPSE_OUTPUT_TIMELINE_FOLDED_H
#define LAPSE_OUTPUT_TIMELINE_FOLDED_H

#include "analysis/profile/profile.h"
#include "analysis/spool/timeline.h"

/* From a profile's call tree. False, with errno set, if memory ran out or a write failed. */
bool folded_write(const struct profile *profile, FILE *out);
/* Sums a timeline's stacks over threads and processes. A long one passes through a nameless file in
 * TMPDIR. NULL without memory. */
struct timeline_sink *folded_open(FILE *out);

#endif
