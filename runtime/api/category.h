/* The program's categories. They are kept for tools that arrive later. */
#ifndef LAPSE_API_CATEGORY_H
#define LAPSE_API_CATEGORY_H

#include "dispatch/audience.h"

/* Needs host_lock. */
void category_tell_all(const struct tool *tool);

#endif
