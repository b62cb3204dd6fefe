/* Reads a finished trace, or an exported one, back as a timeline, in flat memory. */
#ifndef LAPSE_ANALYSIS_RUN_TRACE_READ_H
#define LAPSE_ANALYSIS_RUN_TRACE_READ_H

#include "analysis/spool/timeline.h"

enum trace_outcome {
    TRACE_READ,    /* all of it; or its sound part, and a message has said so */
    TRACE_REFUSED, /* nothing was sent, and a message has said why */
    TRACE_FAILED,  /* the sink failed, memory ran out or the file could not be read; errno is set */
};

/* `path` is for messages. */
enum trace_outcome trace_read(FILE *file, const char *path, struct timeline_sink *sink);

#endif
