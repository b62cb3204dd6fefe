#include "support/quiet_thread.h"

#include <errno.h>
#include <signal.h>

bool quiet_thread_start(pthread_t *thread, void *(*body)(void *)) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, body, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return error == 0;
}
