/* Calls to the kernel that glibc 2.28 does not wrap. No thread can be cancelled in them. */
#ifndef LAPSE_SUPPORT_KERNEL_H
#define LAPSE_SUPPORT_KERNEL_H

#include <linux/futex.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline pid_t own_tid(void) {
    return (pid_t)syscall(SYS_gettid);
}

/* Sleeps while the word has this value, for at most so long. False, with errno set, unless woken.
 */
static inline bool futex_wait(void *word, uint32_t value, uint64_t nanoseconds) {
    struct timespec limit = {(time_t)(nanoseconds / 1000000000), (long)(nanoseconds % 1000000000)};
    return syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &limit, NULL, 0) == 0;
}

static inline void futex_wake(void *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

#endif
