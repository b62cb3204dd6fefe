/* What the host and every tool must say, or see, alike in a program's calls. */
#ifndef LAPSE_SUPPORT_ANNOTATIONS_H
#define LAPSE_SUPPORT_ANNOTATIONS_H

#include "support/message.h"

#include <lapse/tool.h>
#include <string.h>

/* `last_closed` is the region that the thread closed last, or NULL. */
static inline void warn_unmatched_end(const char *last_closed) {
    message_once("a region was popped, or a span ended, with none open%s%.80s%s; such calls are "
                 "ignored. Check that each pop has its push",
                 last_closed ? ", after \"" : "", last_closed ? last_closed : "",
                 last_closed ? "\" had closed" : "");
}

static inline void warn_unmatched_stop(const char *section) {
    message_once("section \"%.80s\" was stopped with no start; such stops are ignored. Check that "
                 "each stop has its start",
                 section);
}

static inline void warn_unknown_section(void) {
    message_once("a section that was never created, or is destroyed, was used; the call is "
                 "ignored. Check the section's lifetime");
}

/* Kokkos announces the fences that it makes for a tool's sake like any other. */
static inline bool is_tool_fence(const char *name) {
    return strstr(name, "Kokkos Profile Tool Fence") || strstr(name, "Tool Requested Fence");
}

/* Kokkos announces deep_copy(view, value) as a copy from the host, under one of these labels. */
static inline bool is_fill(const lapse_space *from_space, const char *from_label) {
    return from_label && (strcmp(from_label, "Scalar") == 0 || strcmp(from_label, "(none)") == 0) &&
           strncmp(from_space->name, "Host", sizeof "Host") == 0;
}

#endif
