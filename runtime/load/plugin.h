/* Loading tools from shared libraries. */
#ifndef LAPSE_LOAD_PLUGIN_H
#define LAPSE_LOAD_PLUGIN_H

#include "dispatch/tool_set.h"
#include "load/choice.h"

/* Needs host_lock, and the libraries opened by choice_make.
 * Begins each tool in `list` that has not been loaded before, at a free index of `tools`. Sets the
 * bits of `listed` for all that the list names. Returns whether it names any tool, loaded or not,
 * besides multi_tool. */
bool plugin_load_list(const char *list, const struct choice *choice, struct tool *tools[MAX_TOOLS],
                      unsigned *listed);

#endif
