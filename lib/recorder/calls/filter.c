#include "recorder/calls/filter.h"

#include "recorder/store/lock.h"
#include "support/demangle.h"
#include "support/guard.h"
#include "support/message.h"
#include "support/option_values.h"
#include "support/options.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Each pattern ends with a NUL, and the list with another. */
static char *included, *excluded;

static struct {
    char *name;
    struct window range;
    uint64_t seen; /* occurrences of the name */
    uint64_t open; /* those in range that have not ended */
} window;

/* "\," is a comma inside a pattern, as fnmatch reads it. */
static char *split_patterns(const char *text) {
    char *copy = text ? strdup(text) : NULL;
    char *patterns = copy ? calloc(1, strlen(text) + 2) : NULL;
    char *end = patterns;
    for (char *start = copy, *at = copy; patterns && start; at++) {
        if (*at == '\\' && at[1]) {
            at++;
        } else if (*at == ',' || !*at) {
            char *next = *at ? at + 1 : NULL;
            *at = '\0';
            start = value_trim(start);
            end = *start ? stpcpy(end, start) + 1 : end;
            start = next;
        }
    }
    free(copy);
    return patterns;
}

void filter_prepare(void) {
    free(included);
    free(excluded);
    free(window.name);
    included = split_patterns(option_text(OPTION_TRACE_INCLUDE));
    excluded = split_patterns(option_text(OPTION_TRACE_EXCLUDE));
    const char *text = option_text(OPTION_TRACE_WINDOW);
    window.name = text && value_parse_window(text, &window.range)
                      ? strndup(text, window.range.name_length)
                      : NULL;
    window.open = 0;
}

static bool matches(const char *patterns, const char *text) {
    while (*patterns && fnmatch(patterns, text, 0) != 0)
        patterns += strlen(patterns) + 1;
    return *patterns;
}

static enum filter filter_of_text(const char *text, uint32_t kind) {
    bool is_event = kind <= KIND_MARK || kind == KIND_FILL || kind == KIND_MPI;
    if (kind == KIND_MARK && strcmp(text, RESET_MARK) == 0)
        return FILTER_SHOWN;
    if (window.name && strcmp(text, window.name) == 0 && is_event)
        return FILTER_OPENS_WINDOW;
    if ((included && !matches(included, text)) || (excluded && matches(excluded, text)))
        return FILTER_HIDDEN;
    return window.name ? FILTER_IN_WINDOW : FILTER_SHOWN;
}

/* By the name that the trace will show. */
enum filter filter_for(const struct spool_name *name) {
    if (!included && !excluded && !window.name)
        return FILTER_SHOWN;
    struct guard guard;
    guard_enter(&guard);
    record_lock();
    bool is_kernel = name->kind >= KIND_PARALLEL_FOR && name->kind <= KIND_LAUNCH;
    char *demangled = is_kernel ? demangle_kernel_name(name->text) : NULL;
    enum filter filter = filter_of_text(demangled ? demangled : name->text, name->kind);
    free(demangled);
    record_unlock();
    guard_leave(&guard);
    return filter;
}

bool filter_begin(enum filter filter) {
    if (filter == FILTER_IN_WINDOW) {
        uint64_t seen = LOAD(window.seen);
        return LOAD(window.open) || (seen >= window.range.first && seen < window.range.last);
    }
    if (filter != FILTER_OPENS_WINDOW)
        return filter == FILTER_SHOWN;
    uint64_t occurrence = __atomic_add_fetch(&window.seen, 1, __ATOMIC_RELAXED);
    bool in_range = occurrence >= window.range.first && occurrence <= window.range.last;
    if (in_range)
        __atomic_add_fetch(&window.open, 1, __ATOMIC_RELAXED);
    return in_range;
}

void filter_end(enum filter filter) {
    if (filter == FILTER_OPENS_WINDOW)
        __atomic_sub_fetch(&window.open, 1, __ATOMIC_RELAXED);
}

void filter_check_window(void) {
    uint64_t seen = LOAD(window.seen);
    if (window.name && seen < window.range.first)
        message("the trace is empty: \"%.80s\" came %" PRIu64 " times, and LAPSE_TRACE_WINDOW "
                "starts at %" PRIu64 ". Check the name and the range",
                window.name, seen, window.range.first);
}
