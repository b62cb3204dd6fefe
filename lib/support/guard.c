#include "support/guard.h"

#include "support/compiler.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

void guard_enter(struct guard *guard) {
    guard->saved_errno = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard->cancel_state);
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(write_signals); i++)
        sigaddset(&blocked, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &guard->mask);
    sigpending(&guard->pending);
    guard->floating_point = quiet_math_begin();
    /* glibc returns a static object for "C", so there is nothing to allocate or free. */
    guard->locale = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void discard(int signal_number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    sigtimedwait(&only, NULL, &(struct timespec){0});
}

void guard_leave(const struct guard *guard) {
    uselocale(guard->locale);
    quiet_math_end(guard->floating_point);
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(write_signals); i++)
        if (sigismember(&pending, write_signals[i]) &&
            !sigismember(&guard->pending, write_signals[i]))
            discard(write_signals[i]);
    pthread_sigmask(SIG_SETMASK, &guard->mask, NULL);
    pthread_setcancelstate(guard->cancel_state, NULL);
    errno = guard->saved_errno;
}
