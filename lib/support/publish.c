#include "support/publish.h"

#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *create(const char *path) {
    const char *slash = strrchr(path, '/');
    char *directory = slash ? strndup(path, (size_t)(slash - path)) : NULL;
    if (directory)
        make_directories(directory);
    free(directory);
    int fd = file_open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file && fd >= 0)
        close(fd);
    return file;
}

bool publish(const char *path, bool (*write)(FILE *out, void *context), void *context) {
    char *part = NULL;
    if (asprintf(&part, "%s.part", path) < 0)
        return false;
    FILE *out = create(part);
    bool written = out && write(out, context) && fflush(out) == 0;
    int cause = errno;
    /* A network file system may report a failed write only at the close. */
    bool closed = out && fclose(out) == 0;
    bool published = written && closed && rename(part, path) == 0;
    cause = written ? errno : cause;
    if (!published)
        unlink(part);
    free(part);
    errno = cause;
    return published;
}
