#include "faulty_disk.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static enum disk_state present;
static long faults, writes;

void disk_set(enum disk_state state) {
    __atomic_store_n(&present, state, __ATOMIC_RELAXED);
}

long disk_faults(void) {
    return __atomic_load_n(&faults, __ATOMIC_RELAXED);
}

long disk_writes(void) {
    return __atomic_load_n(&writes, __ATOMIC_RELAXED);
}

static int is(enum disk_state state) {
    return __atomic_load_n(&present, __ATOMIC_RELAXED) == state;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pwritev(int fd, const struct iovec *parts, int count, off_t offset) {
    __atomic_add_fetch(is(DISK_WORKS) ? &writes : &faults, 1, __ATOMIC_RELAXED);
    while (is(DISK_STALLS))
        usleep(1000);
    if (!is(DISK_IS_FULL))
        return syscall(SYS_pwritev, fd, parts, count, offset, 0);
    errno = ENOSPC;
    return -1;
}

ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset) {
    return pwritev(fd, &(struct iovec){(void *)bytes, size}, 1, offset);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
