/* NVTX has a stack of ranges for each thread and domain, and Lapse one for each thread. */
#ifndef LAPSE_NVTX_IN_STACK_H
#define LAPSE_NVTX_IN_STACK_H

#include "nvtx_in/nvtx_abi.h"

/* These have the signatures of NVTX's calls. */
int stack_push(const char *domain, const struct nvtx_event *event);
int stack_pop(const char *domain);
int stack_push_text(const char *text);
int stack_pop_default(void);

/* Gives this thread the name that NVTX has been told for it, if any. */
void thread_take_name(void);

#endif
