#ifndef LAPSE_SUPPORT_QUIET_THREAD_H
#define LAPSE_SUPPORT_QUIET_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread that takes none of the program's signals. False, with errno set, if it cannot. */
bool quiet_thread_start(pthread_t *thread, void *(*body)(void *));
/* Gives the calling thread an empty table of descriptors, apart from the program's. */
bool quiet_thread_take_descriptors(void);

#endif
