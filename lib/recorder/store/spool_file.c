#include "recorder/store/spool_file.h"

#include "support/files.h"
#include "support/message.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/uio.h>
#include <unistd.h>

static struct {
    char path[PATH_MAX];
    int stem_length; /* of the part of `path` that results share */
    int fd;
    struct stat status;
} file = {.fd = -1};

const char *spool_file_path(void) {
    return file.stem_length ? file.path : NULL;
}

char *spool_file_result_path(const char *ending) {
    char *path = NULL;
    if (!file.stem_length || asprintf(&path, "%.*s%s", file.stem_length, file.path, ending) < 0)
        return NULL;
    return path;
}

static bool result_exists(const char *ending) {
    char *path = spool_file_result_path(ending);
    bool exists = path && access(path, F_OK) == 0;
    free(path);
    return exists;
}

/* Pids repeat, in containers at every start, so an earlier run may have left this name. */
static bool create_numbered(const char *directory, enum spool_content content,
                            const struct identity *process, unsigned number) {
    char suffix[16] = "";
    if (number > 1)
        snprintf(suffix, sizeof suffix, "-%u", number);
    const char *kind = content == SPOOL_TIMER ? ".timer" : content == SPOOL_TRACE ? ".trace" : "";
    int length =
        snprintf(file.path, sizeof file.path, "%s/%s-%d%s%s%s.spool", directory, process->host,
                 process->pid, suffix, content == SPOOL_GPU ? ".gpu" : "", kind);
    if ((size_t)length >= sizeof file.path) {
        errno = ENAMETOOLONG;
        return false;
    }
    file.fd = file_open(file.path, O_RDWR | O_CREAT | O_EXCL);
    if (file.fd < 0)
        return false;
    fstat(file.fd, &file.status);
    file.stem_length = length - (int)(strlen(kind) + strlen(".spool"));
    if ((content == SPOOL_TRACE || !result_exists(SPOOL_PROFILE_ENDING)) &&
        (content == SPOOL_TIMER || !result_exists(SPOOL_TRACE_ENDING)))
        return true;
    spool_file_close(true);
    errno = EEXIST;
    return false;
}

bool spool_file_create(const char *directory, enum spool_content content,
                       const struct identity *process) {
    if (make_directories(directory))
        for (unsigned number = 1; number == 1 || errno == EEXIST; number++)
            if (create_numbered(directory, content, process, number))
                return true;
    message_once("cannot write to %s: %m. The program runs on, but no file is recorded. Set "
                 "LAPSE_OUTPUT_DIR to a writable folder",
                 directory);
    return false;
}

static bool is_ours(int fd) {
    struct stat status;
    return fd >= 0 && fstat(fd, &status) == 0 && status.st_dev == file.status.st_dev &&
           status.st_ino == file.status.st_ino;
}

int spool_file_descriptor(void) {
    if (!file.stem_length || is_ours(file.fd))
        return file.fd;
    file.fd = file_open(file.path, O_RDWR);
    if (file.fd >= 0 && !is_ours(file.fd)) {
        close(file.fd);
        file.fd = -1;
        errno = ESTALE;
    }
    return file.fd;
}

/* Not Btrfs or ZFS: they copy on write, so no block is ever reserved for a mapped page. */
bool spool_file_suits_mapping(void) {
    static const uint32_t local[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
                                     TMPFS_MAGIC,      RAMFS_MAGIC,     OVERLAYFS_SUPER_MAGIC};
    struct statfs system;
    if (fstatfs(file.fd, &system) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(local); i++)
        if ((uint32_t)system.f_type == local[i])
            return true;
    return false;
}

bool spool_file_append(const void *head, size_t head_size, size_t size, uint64_t offset) {
    static char zeros[16 * 1024];
    static struct iovec parts[1 + SPOOL_MAX_CHUNK_BYTES / sizeof zeros];
    int fd = spool_file_descriptor();
    if (fd < 0)
        return false;
    int count = 0;
    parts[count++] = (struct iovec){(void *)head, head_size};
    for (size_t at = head_size; at < size; at += sizeof zeros)
        parts[count++] = (struct iovec){zeros, size - at < sizeof zeros ? size - at : sizeof zeros};
    /* One call, so that the page cache can use large pages, which map faster. */
    ssize_t written = pwritev(fd, parts, count, (off_t)offset);
    size_t done = written > 0 ? (size_t)written : 0;
    bool whole = done >= head_size || file_write_at(fd, head, head_size, offset);
    for (done = done > head_size ? done : head_size; whole && done < size; done += sizeof zeros)
        whole = file_write_at(fd, zeros, size - done < sizeof zeros ? size - done : sizeof zeros,
                              offset + done);
    int cause = errno;
    if (!whole && ftruncate(fd, (off_t)offset) != 0)
        errno = cause;
    return whole;
}

void spool_file_close(bool remove) {
    if (remove && file.stem_length)
        unlink(file.path);
    if (is_ours(file.fd))
        close(file.fd);
    file.fd = -1;
    file.stem_length = 0;
}
