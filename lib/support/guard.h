/* Brackets I/O and arithmetic done on one of the program's threads, so that the program cannot
 * tell. Inside, the thread cannot be cancelled, floating-point traps are off, and a closed pipe or
 * a file size limit is an error return in place of a fatal signal, and numbers are read and written
 * in the C locale. Afterwards errno is as before. Guards nest. */
#ifndef LAPSE_SUPPORT_GUARD_H
#define LAPSE_SUPPORT_GUARD_H

#include "support/quiet_math.h"

#include <locale.h>
#include <signal.h>

struct guard {
    int saved_errno;
    int cancel_state;
    sigset_t mask;
    sigset_t pending;
    quiet_math floating_point;
    locale_t locale;
};

void guard_enter(struct guard *guard);
void guard_leave(const struct guard *guard);

#endif
