/* The calls that begin a tool's life, in Kokkos's order. All need host_lock. */
#ifndef LAPSE_LOAD_HANDSHAKE_H
#define LAPSE_LOAD_HANDSHAKE_H

#include "dispatch/tool_set.h"

struct tool handshake_tool(const lapse_callbacks *hooks, unsigned index, bool attached);
/* Init, settings, fence, arguments and categories. `position` is its place in the list of tools.
 * `kokkos_version` is 0 unless Kokkos is starting it, and will then send its own arguments. */
void handshake_begin(struct tool *tool, int position, uint64_t kokkos_version);
void handshake_offer_fence(const struct tool *tool);
/* Keeps the words of `text`, which may be NULL, as the tools' arguments. False if they are the same
 * as before. */
bool handshake_set_arguments(const char *text);
void handshake_pass_arguments(const struct tool *tool);
void handshake_pass_words(const struct tool *tool, int argc, char *const *argv);

#endif
