/* CUPTI's callbacks. Those for launches run on the launching thread, and so can see what it has
 * open. */
#ifndef LAPSE_CUPTI_CALLBACKS_H
#define LAPSE_CUPTI_CALLBACKS_H

#include <stdbool.h>

/* If it cannot, it says `outcome` and why, and returns false. */
bool callbacks_start(const char *outcome);
void callbacks_stop(void);

#endif
