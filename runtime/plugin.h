/* Loading tools from shared libraries. Needs host_lock. */
#ifndef LAPSE_PLUGIN_H
#define LAPSE_PLUGIN_H

#include "audience.h"

/* Loads and begins each tool in `list` that has not been loaded before, in a free one of `lanes`.
 * Sets `listed` for the lanes of all that the list names. Returns whether it names any tool, loaded
 * or not, besides multi_tool. */
bool plugin_load_list(const char *list, struct tool *lanes[LANES], bool listed[LANES]);

#endif
