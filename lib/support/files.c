#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

int file_open(const char *path, int flags) {
    int fd = open(path, flags | O_CLOEXEC, 0666);
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

/* A negative offset means the descriptor's own position. */
static bool write_fully(int fd, const char *data, size_t size, off_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t written = offset < 0 ? write(fd, data + done, size - done)
                                     : pwrite(fd, data + done, size - done, offset + (off_t)done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            return false;
    }
    return true;
}

bool file_write(int fd, const void *data, size_t size) {
    return write_fully(fd, data, size, -1);
}

bool file_write_at(int fd, const void *data, size_t size, uint64_t offset) {
    return write_fully(fd, data, size, (off_t)offset);
}

long file_read_start(const char *path, char *text, size_t capacity) {
    text[0] = '\0';
    int fd = file_open(path, O_RDONLY);
    if (fd < 0)
        return -1;
    long length = read(fd, text, capacity - 1);
    close(fd);
    if (length > 0)
        text[length] = '\0';
    return length;
}

bool file_has_room(int fd, uint64_t bytes) {
    const uint64_t most_reserved = UINT64_C(256) << 20;
    struct statvfs disk;
    if (fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0)
        return true;
    uint64_t twentieth = (uint64_t)disk.f_blocks * disk.f_frsize / 20;
    uint64_t reserved = twentieth < most_reserved ? twentieth : most_reserved;
    if ((uint64_t)disk.f_bavail * disk.f_frsize >= reserved + bytes)
        return true;
    errno = ENOSPC;
    return false;
}

bool make_directories(const char *path) {
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    const char *slash = strrchr(path, '/');
    if (errno != ENOENT || !slash || slash == path)
        return false;
    char *parent = strndup(path, (size_t)(slash - path));
    bool made = parent && make_directories(parent);
    free(parent);
    return made && (mkdir(path, 0777) == 0 || errno == EEXIST);
}

char *path_from(const char *directory, const char *path) {
    char *joined = NULL;
    if (path[0] == '/')
        return strdup(path);
    return asprintf(&joined, "%s/%s", directory, path) < 0 ? NULL : joined;
}
