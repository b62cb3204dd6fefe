/* The calls that begin and end a tool's life, in Kokkos's order. All need host_lock. */
#ifndef LAPSE_LOAD_HANDSHAKE_H
#define LAPSE_LOAD_HANDSHAKE_H

#include "dispatch/audience.h"

/* Init, settings, fence, arguments and categories. `position` is its place in the list of tools. */
void handshake_begin(struct tool *tool, int position);
void handshake_offer_fence(const struct tool *tool);
/* Keeps the words of `text`, which may be NULL, as the tools' arguments. False if they are the same
 * as before. */
bool handshake_set_arguments(const char *text);
void handshake_pass_arguments(const struct tool *tool);
/* Closes a shielded tool's open spans, and finalizes. Clear tool->running first. */
void handshake_end(const struct tool *tool);

#endif
