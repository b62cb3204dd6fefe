/* What the callback tables and the guest interface need of the tools' life cycle, in host.c. */
#ifndef LAPSE_LOAD_LIFE_H
#define LAPSE_LOAD_LIFE_H

#include "dispatch/audience.h"
#include "dispatch/lock.h"

/* Takes host_lock, for a call that changes the tools. */
struct hold life_begin_change(void);
/* Starts the host on behalf of Kokkos, and keeps lapse_finalize waiting until life_leave_as_guest.
 * Returns false if there should be tools and are none. */
bool life_enter_as_guest(void);
void life_leave_as_guest(void);

/* These need host_lock. */

/* Makes `tool`, which may be NULL, the program's own, and ends the one that was. */
void life_set_own_tool(struct tool *tool);
/* Call after a tool has been loaded, so that our handlers for exit and fork run before its own. */
void life_register_handlers(void);
void life_use_arguments(const char *text);
void life_print_help(char *program);

#endif
