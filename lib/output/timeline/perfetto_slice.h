/* What an event says in Perfetto's format, apart from its time and track. */
#ifndef LAPSE_OUTPUT_TIMELINE_PERFETTO_SLICE_H
#define LAPSE_OUTPUT_TIMELINE_PERFETTO_SLICE_H

#include "analysis/spool/timeline.h"

/* Each writes fields at `at` and returns their end. They take at most 512 bytes and the name's
 * texts. The first two are of an InternedData, the others of a TrackEvent. */
char *perfetto_intern_arguments(char *at);
char *perfetto_intern_name(char *at, const struct timeline_name *name);
char *perfetto_put_name(char *at, const struct timeline_name *name);
char *perfetto_put_details(char *at, const struct timeline_event *event, int32_t pid);

#endif
