/* Takes apart an event's line as timeline_json.c writes it. Only the text that the events of one
 * name share is left to cJSON, which is a hundred times too slow for every line. */
#ifndef LAPSE_ANALYSIS_RUN_TRACE_LINE_H
#define LAPSE_ANALYSIS_RUN_TRACE_LINE_H

#include "analysis/spool/timeline.h"

enum {
    TRACE_LINE_SLACK = 32 /* readable bytes that must follow a line's newline */
};

#define TRACE_LATEST_NS INT64_C(1000000000000000000) /* 31 years: sums of times do not overflow */

struct piece {
    const char *start;
    size_t size;
};

struct trace_line {
    char phase;
    int32_t pid;
    struct piece head;           /* "name":"...","cat":"..." */
    struct piece tail;           /* the arguments that belong to the name; often none */
    struct timeline_event event; /* all but its name */
};

/* `end` is just past the closing brace, and a newline comes soon after. False for any other line.
 */
bool trace_line_scan(struct trace_line *line, const char *at, const char *end);
/* Fills all but the index from a line that was scanned. The texts are the caller's to free, also
 * when it fails. */
bool trace_line_name(const struct trace_line *line, struct timeline_name *name);

#endif
