#ifndef LAPSE_TESTS_FUZZ_TIMELINES_H
#define LAPSE_TESTS_FUZZ_TIMELINES_H

#include "analysis/spool/timeline.h"

/* Makes every export of what `send` gives, whole and cut. Aborts if the JSON cannot be read back.
 */
void make_timelines(void (*send)(void *source, struct timeline_sink *sink), void *source);

#endif
