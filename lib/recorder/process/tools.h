/* The tools that are switched on. The list only grows, and is read with no lock. */
#ifndef LAPSE_RECORDER_PROCESS_TOOLS_H
#define LAPSE_RECORDER_PROCESS_TOOLS_H

#include "recorder/source.h"

enum {
    MOST_TOOLS = 16
};

struct recorder_tools {
    const struct recorder_tool *items[MOST_TOOLS + 1]; /* ends with NULL */
};

extern HIDDEN struct recorder_tools tools_on;

/* With the record lock. False if it is there already, or there is no room. */
bool tools_add(struct recorder_tools *list, const struct recorder_tool *tool);
/* The first tool that is on with this content, or NULL. */
const struct recorder_tool *tools_have(enum spool_content content);

/* NOLINTBEGIN(bugprone-macro-parentheses): `tool` is being declared */
#define EACH_TOOL_OF(tool, list)                                                                   \
    for (const struct recorder_tool *const *tool##_at = (list).items, *tool;                       \
         ((tool) = LOAD_ACQUIRE(*tool##_at)); tool##_at++)

/* Calls one function of each tool that has it. */
#define TELL_TOOLS(function, arguments)                                                            \
    do {                                                                                           \
        EACH_TOOL_OF (tool_, tools_on)                                                             \
            if (tool_->function)                                                                   \
                tool_->function arguments;                                                         \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
