/* Loading tools from shared libraries. */
#ifndef LAPSE_LOAD_PLUGIN_H
#define LAPSE_LOAD_PLUGIN_H

#include "dispatch/audience.h"

/* Opens the libraries, silently. It takes the loader's lock, under which constructors call Lapse,
 * so host_lock must not be held. Returns false if it stopped after a tool that may chain: what that
 * one loads can be seen only if nobody has loaded it before. */
bool plugin_open_list(const char *list);

/* Needs host_lock, and plugin_open_list first.
 * Begins each tool in `list` that has not been loaded before, in a free one of `lanes`.
 * Sets `listed` for the lanes of all that the list names. Returns whether it names any tool, loaded
 * or not, besides multi_tool. */
bool plugin_load_list(const char *list, bool has_kokkos, struct tool *lanes[LANES],
                      bool listed[LANES]);

#endif
