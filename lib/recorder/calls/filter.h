/* Which events the trace keeps: LAPSE_TRACE_INCLUDE, LAPSE_TRACE_EXCLUDE and LAPSE_TRACE_WINDOW. */
#ifndef LAPSE_RECORDER_CALLS_FILTER_H
#define LAPSE_RECORDER_CALLS_FILTER_H

#include "format/spool_format.h"
#include "support/compiler.h"

/* No filter hides it. */
#define RESET_MARK "lapse_reset"

/* Decided once for each name and thread. It takes two bits. */
enum filter {
    FILTER_SHOWN,
    FILTER_HIDDEN,
    FILTER_IN_WINDOW,
    FILTER_OPENS_WINDOW,
    FILTER_MASK = 3
};

/* In a guard. */
void filter_prepare(void);
enum filter filter_for(const struct spool_name *name);
/* Is this begin, or instant, kept? If so, filter_end must follow. */
bool filter_begin(enum filter filter);
void filter_end(enum filter filter);
/* Says so if the window's name never came often enough. */
void filter_check_window(void);

#endif
