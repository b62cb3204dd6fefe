/* The program's CUDA contexts, and waiting for them. */
#ifndef LAPSE_CUPTI_DRIVER_H
#define LAPSE_CUPTI_DRIVER_H

#include "cuda/library.h"

/* These two need the store's lock. */
void driver_add_context(CUcontext context);
void driver_remove_context(CUcontext context);
/* Waits for the work of every context. */
void driver_wait_for_all(void);

/* Makes `context` current on this thread until the pop. Not in a callback of CUPTI's. */
bool driver_push(CUcontext context);
void driver_pop(void);
/* Waits for the work of the current context. Of CUPTI's callbacks, only an API's may. */
void driver_wait(void);

/* A stream's capture into a graph begins, or ends. */
void driver_note_capture(bool begins);
/* A launch may then run nothing, and a wait would spoil the capture. */
bool driver_is_capturing(void);

#endif
