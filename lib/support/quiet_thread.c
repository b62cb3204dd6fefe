#include "support/quiet_thread.h"

#include "support/compiler.h"
#include "support/files.h"
#include "support/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

enum {
    LOWEST_DESCRIPTOR = 512
};

/* AddressSanitizer locks its allocator as it sets a thread up. If the program forked just then,
 * the child would hang, so under that sanitizer the program waits until the thread runs. */
extern void asan_init(void) __asm__("__asan_init") __attribute__((weak));

struct start {
    void *(*body)(void *);
    uint32_t is_running; /* a futex */
};

static void *announce_and_run(void *argument) {
    struct start *start = argument;
    void *(*body)(void *) = start->body;
    STORE_RELEASE(start->is_running, true);
    futex_wake(&start->is_running);
    return body(NULL);
}

static int create_and_wait(pthread_t *thread, void *(*body)(void *)) {
    struct start start = {body, false};
    int error = pthread_create(thread, NULL, announce_and_run, &start);
    while (!error && !LOAD_ACQUIRE(start.is_running))
        futex_wait(&start.is_running, false, 1000000);
    return error;
}

bool quiet_thread_start(pthread_t *thread, void *(*body)(void *)) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    /* With it blocked, a store to a spool that has been cut short would kill the process. */
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error =
        asan_init ? create_and_wait(thread, body) : pthread_create(thread, NULL, body, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return error == 0;
}

/* The limit can be a million, and closing so many takes a tenth of a second. */
static rlim_t descriptor_table_size(rlim_t limit) {
    char status[1024] = "";
    file_read_start("/proc/thread-self/status", status, sizeof status);
    const char *line = strstr(status, "\nFDSize:");
    return line ? strtoul(line + strlen("\nFDSize:"), NULL, 10) : limit < 1 << 20 ? limit : 1 << 20;
}

/* The calls are raw, and the low numbers filled, because a sanitizer in the program takes equal
 * numbers for one descriptor. */
bool quiet_thread_take_descriptors(void) {
    const unsigned close_range_unshare = 2;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (syscall(SYS_close_range, 0, ~0U, close_range_unshare) != 0) {
        if (unshare(CLONE_FILES) != 0)
            return false;
        for (rlim_t fd = 0, end = descriptor_table_size(limit.rlim_cur); fd < end; fd++)
            syscall(SYS_close, fd);
    }
    long fd = syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
    while (fd >= 0 && fd + 1 < LOWEST_DESCRIPTOR && (rlim_t)fd < limit.rlim_cur / 2)
        fd = syscall(SYS_dup, fd);
    /* Which tells message.h that this is not the program's. */
    syscall(SYS_fcntl, STDERR_FILENO, F_SETFD, FD_CLOEXEC);
    return true;
}
