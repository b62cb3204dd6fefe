#include "support/publish.h"

#include "support/clock.h"
#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CHECKED_BYTES = 256 * 1024 /* the least that one look at the free space vouches for */
};

struct spared_file {
    int fd;
    size_t room;
};

/* Containers repeat pids, so the time is part of the name. */
struct part_path publish_part_path(const char *path) {
    struct part_path part;
    const char *name = basename(path);
    snprintf(part.text, sizeof part.text, "%.*s%.200s.%x-%" PRIx64 ".part", (int)(name - path),
             path, name, (unsigned)getpid(), (uint64_t)clock_nanoseconds(CLOCK_REALTIME));
    return part;
}

static int create(const char *path) {
    int fd = file_open(path, O_WRONLY | O_CREAT | O_EXCL);
    if (fd >= 0 || errno != ENOENT)
        return fd;
    char *directory = strndup(path, (size_t)(basename(path) - path));
    if (directory && make_directories(directory))
        fd = file_open(path, O_WRONLY | O_CREAT | O_EXCL);
    free(directory);
    return fd;
}

static ssize_t write_spared(void *cookie, const char *bytes, size_t size) {
    struct spared_file *file = cookie;
    if (size > file->room) {
        size_t room = size > CHECKED_BYTES ? size : CHECKED_BYTES;
        if (!file_has_room(file->fd, room))
            return 0;
        file->room = room;
    }
    file->room -= size;
    return file_write(file->fd, bytes, size) ? (ssize_t)size : 0;
}

static int close_spared(void *cookie) {
    return close(((struct spared_file *)cookie)->fd);
}

/* Network file systems refuse the flag. */
static int rename_unless_taken(const char *from, const char *to) {
    int result = renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
    if (result == 0 || errno == EEXIST)
        return result;
    if (access(to, F_OK) != 0)
        return rename(from, to);
    errno = EEXIST;
    return -1;
}

static bool write_and_rename(const char *path, const char *part, bool is_in_program,
                             publish_writer *write, void *context) {
    static const cookie_io_functions_t spared = {.write = write_spared, .close = close_spared};
    struct spared_file file = {create(part), 0};
    if (file.fd < 0)
        return false;
    FILE *out = is_in_program ? fopencookie(&file, "w", spared) : fdopen(file.fd, "w");
    bool written = out && write(out, context) && fflush(out) == 0 && !ferror(out);
    int cause = errno;
    /* A network file system may report a failed write only at the close. */
    bool closed = (out ? fclose(out) : close(file.fd)) == 0;
    bool published =
        written && closed && (is_in_program ? rename_unless_taken : rename)(part, path) == 0;
    cause = written ? errno : cause;
    if (!published)
        unlink(part);
    errno = cause;
    return published;
}

bool publish(const char *path, publish_writer *write, void *context) {
    return write_and_rename(path, publish_part_path(path).text, true, write, context);
}

bool publish_replacing(const char *path, const struct part_path *part, publish_writer *write,
                       void *context) {
    return write_and_rename(path, part->text, false, write, context);
}
