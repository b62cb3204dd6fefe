/* The program's CUDA contexts, and waiting for them. */
#ifndef LAPSE_CUPTI_DRIVER_H
#define LAPSE_CUPTI_DRIVER_H

#include "cuda/library.h"

/* These two need the store's lock. */
void driver_add_context(CUcontext context);
void driver_remove_context(CUcontext context);
/* Waits for the work of every context. */
void driver_wait_for_all(void);

/* Runs `action` with `context` current on this thread. */
void driver_run_in(CUcontext context, void (*action)(void));
/* Waits for the work of the current context. */
void driver_wait(void);

#endif
