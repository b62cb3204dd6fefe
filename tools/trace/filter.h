/* Which events the trace keeps: LAPSE_TRACE_INCLUDE, LAPSE_TRACE_EXCLUDE and LAPSE_TRACE_WINDOW. */
#ifndef LAPSE_TRACE_FILTER_H
#define LAPSE_TRACE_FILTER_H

#include "recorder/store/names.h"
#include "support/compiler.h"

/* No filter hides it. */
#define RESET_MARK "lapse_reset"

/* Decided once for each name. */
struct filter {
    enum {
        FILTER_SHOWN,
        FILTER_HIDDEN,
        FILTER_IN_WINDOW,
        FILTER_OPENS_WINDOW
    } verdict;
};

void filter_prepare(void);
struct filter filter_for(const struct name *name);
/* Is this begin, or instant, kept? If so, filter_end must follow. */
bool filter_begin(struct filter filter);
void filter_leave_window(void);
/* Says so if the window's name never came often enough. */
void filter_check_window(void);

ALWAYS_INLINE void filter_end(struct filter filter) {
    if (UNLIKELY(filter.verdict == FILTER_OPENS_WINDOW))
        filter_leave_window();
}

#endif
