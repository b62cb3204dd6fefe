/* The program's categories. They are kept for tools that arrive later. */
#ifndef LAPSE_CATEGORY_H
#define LAPSE_CATEGORY_H

#include "audience.h"

/* Needs host_lock. */
void category_tell_all(const struct tool *tool);

#endif
