/* Writes a timeline in Perfetto's own protobuf format. */
#ifndef LAPSE_REPORT_TIMELINE_PERFETTO_H
#define LAPSE_REPORT_TIMELINE_PERFETTO_H

#include "report/timeline.h"

/* NULL without memory. */
struct timeline_sink *timeline_perfetto_open(FILE *out);

#endif
