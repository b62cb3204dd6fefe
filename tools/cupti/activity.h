/* CUPTI's activity records: asks for them, and enters them in the store. */
#ifndef LAPSE_CUPTI_ACTIVITY_H
#define LAPSE_CUPTI_ACTIVITY_H

#include <stdbool.h>

/* If it cannot, it says `outcome` and why, and returns false. */
bool activity_start(const char *outcome);
/* Takes the buffers whose work has all ended; it does not wait for the GPU. */
void activity_flush(void);
/* Takes every buffer. Work that has not ended comes without a time. */
void activity_stop(void);

#endif
