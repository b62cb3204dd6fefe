/* A program may call from a fiber, a small thread or a signal's stack, with a few KiB to spare. So
 * work that needs more, such as making results, is done on a stack of Lapse's own. */
#ifndef LAPSE_SUPPORT_OWN_STACK_H
#define LAPSE_SUPPORT_OWN_STACK_H

/* Calls `work` there, in a guard. The program's signal handlers wait until it has returned, since
 * they may count on knowing the thread's stack. */
void own_stack_run(void (*work)(void *context), void *context);

#endif
