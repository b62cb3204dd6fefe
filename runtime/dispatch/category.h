/* The program's categories. They are kept for tools that arrive later. */
#ifndef LAPSE_DISPATCH_CATEGORY_H
#define LAPSE_DISPATCH_CATEGORY_H

#include "dispatch/tool_set.h"

/* These need host_lock. */

/* The number of the category, which is added if it is new. 0 if memory ran out. */
uint32_t category_number(const char *name, uint32_t argb);
void category_tell_all(const struct tool *tool);

#endif
