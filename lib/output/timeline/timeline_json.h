/* Writes a timeline as a Trace Event Format array, one event a line. docs/formats.md has the lines.
 */
#ifndef LAPSE_OUTPUT_TIMELINE_TIMELINE_JSON_H
#define LAPSE_OUTPUT_TIMELINE_TIMELINE_JSON_H

#include "analysis/spool/timeline.h"

/* NULL without memory. */
struct timeline_sink *timeline_json_open(FILE *out);

#endif
