#include "analysis/run/last_run.h"

#include "support/clock.h"
#include "support/display.h"
#include "support/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct note_path {
    char text[PATH_MAX + sizeof "/last-run.txt"];
};

static struct note_path note_path(const char *directory) {
    struct note_path path;
    snprintf(path.text, sizeof path.text, "%s/last-run.txt", directory);
    return path;
}

struct last_run last_run_announce(const char *directory, const char *id) {
    struct last_run last = {.start_unix_ns = (int64_t)clock_nanoseconds(CLOCK_REALTIME)};
    snprintf(last.id, sizeof last.id, "%s", id ? id : "");
    int fd = file_open(note_path(directory).text, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
    if (fd >= 0) {
        dprintf(fd, "%" PRId64 " %s", last.start_unix_ns, last.id);
        close(fd);
    }
    return last;
}

bool last_run_read(struct last_run *last, const char *directory) {
    struct note_path path = note_path(directory);
    char text[sizeof *last + 32];
    struct stat status;
    if (stat(path.text, &status) != 0 || !S_ISREG(status.st_mode) ||
        file_read_start(path.text, text, sizeof text) < 0)
        return false;
    char *end = NULL;
    last->start_unix_ns = strtoll(text, &end, 10);
    display_copy(last->id, sizeof last->id, end + (*end == ' '));
    /* On a full disk the note stays empty. */
    if (end == text)
        last->start_unix_ns =
            (int64_t)((double)status.st_mtim.tv_sec * 1e9) + status.st_mtim.tv_nsec;
    return true;
}

void last_run_withdraw(const char *directory, const struct last_run *announced) {
    struct last_run found;
    if (last_run_read(&found, directory) && found.start_unix_ns <= announced->start_unix_ns)
        unlink(note_path(directory).text);
}

/* The id comes first, because another host's clock may be behind. */
bool last_run_has_reached(const struct last_run *last, const char *run, int64_t start_unix_ns) {
    return (*last->id && identity_run_is_within(run, last->id)) ||
           start_unix_ns >= last->start_unix_ns;
}
