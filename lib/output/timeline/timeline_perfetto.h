/* Writes a timeline in Perfetto's own protobuf format. */
#ifndef LAPSE_OUTPUT_TIMELINE_TIMELINE_PERFETTO_H
#define LAPSE_OUTPUT_TIMELINE_TIMELINE_PERFETTO_H

#include "analysis/spool/timeline.h"

/* NULL without memory. */
struct timeline_sink *timeline_perfetto_open(FILE *out);

#endif
