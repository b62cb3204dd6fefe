#include "cli/output.h"

#include "analysis/run/run_peek.h"
#include "format/file_names.h"
#include "support/files.h"
#include "support/message.h"
#include "support/publish.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct part_path part;

static bool is_file(const char *path, const struct stat *file) {
    struct stat status;
    return path && stat(path, &status) == 0 && status.st_dev == file->st_dev &&
           status.st_ino == file->st_ino;
}

static bool is_input(const char *path, const struct run *run) {
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    VECTOR_EACH (process, run->processes)
        for (size_t kind = 0; kind < FILE_KINDS; kind++)
            if (is_file(process->paths[kind], &file))
                return true;
    return false;
}

/* Whether `path` is in the folder that the run wrote to. */
static bool is_among_recordings(const char *path, const struct run *run) {
    char own[PATH_MAX];
    char input[PATH_MAX];
    struct stat folder;
    snprintf(own, sizeof own, "%s", path);
    if (stat(dirname(own), &folder) != 0 || !realpath(run->path, input))
        return false;
    bool is_recording = path_ends_with(input, ".spool") || path_ends_with(input, ".trace.json");
    return is_file(is_recording ? dirname(input) : input, &folder);
}

bool output_spares(const char *path, const struct run *run) {
    if (is_input(path, run)) {
        message("writing %s would destroy a file that is being read. Choose another name", path);
        return false;
    }
    if (path_ends_with(path, ".spool") || path_ends_with(path, ".profile.json") ||
        (path_ends_with(path, ".trace.json") && is_among_recordings(path, run))) {
        message("%s would be taken for a process's own recording. Choose another ending", path);
        return false;
    }
    return true;
}

static void remove_part(int number) {
    unlink(part.text);
    raise(number);
}

static bool write_file(const char *path, bool (*write)(FILE *out, void *context), void *context) {
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM};
    part = publish_part_path(path);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action = {.sa_handler = remove_part, .sa_flags = (int)SA_RESETHAND};
        if (signal(signals[i], SIG_IGN) != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
    return publish_replacing(path, &part, write, context);
}

static bool write_device(const char *path, bool (*write)(FILE *out, void *context), void *context) {
    FILE *out = fopen(path, "ae");
    bool written = out && write(out, context);
    int cause = errno;
    bool closed = out && fclose(out) == 0;
    errno = written ? errno : cause;
    return written && closed;
}

static bool is_standard_output(const char *path) {
    struct stat status;
    return strcmp(path, "-") == 0 || (fstat(STDOUT_FILENO, &status) == 0 && is_file(path, &status));
}

static bool is_descriptor(const char *path) {
    return strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
           strncmp(path, "/dev/std", strlen("/dev/std")) == 0 ||
           strncmp(path, "/proc/", strlen("/proc/")) == 0;
}

bool output_may_replace(const char *path, bool (*is_output)(const char *start, size_t size)) {
    struct stat status;
    if (is_standard_output(path) || is_descriptor(path) || stat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode) || !status.st_size)
        return !S_ISDIR(status.st_mode);
    char start[4096];
    long size = file_read_start(path, start, sizeof start);
    return size > 0 && is_output(start, (size_t)size);
}

bool output_check(bool is_written) {
    if (!is_written)
        message("cannot write the output: %m");
    return is_written;
}

bool output_write(const char *path, bool (*write)(FILE *out, void *context), void *context) {
    struct stat status;
    if (is_standard_output(path))
        return write(stdout, context) && fflush(stdout) == 0;
    if (stat(path, &status) != 0)
        return write_file(path, write, context);
    /* The file behind a link is replaced, not the link. One behind a descriptor is not. */
    char target[PATH_MAX];
    if (!S_ISREG(status.st_mode) || is_descriptor(path))
        return write_device(path, write, context);
    return realpath(path, target) && write_file(target, write, context);
}

static bool is_html(const char *start, size_t size) {
    (void)size;
    start += strspn(start, " \t\r\n\xef\xbb\xbf");
    return *start == '<' && (strcasestr(start, "<!doctype html") || strcasestr(start, "<html"));
}

bool output_may_be_page(const char *path, const char *format) {
    /* A user who takes --html for a switch gives a recording here. Do not overwrite it. */
    const char *ending = strrchr(path, '.');
    bool is_recording = ending && (strcmp(ending, ".json") == 0 || strcmp(ending, ".spool") == 0);
    if (is_recording || !output_may_replace(path, is_html)) {
        message("--html takes the page to write, such as report.html, not \"%s\"%s", path,
                is_recording ? "" : ", which exists and is not HTML");
        return false;
    }
    if (format) {
        message("--html and --format cannot be combined");
        return false;
    }
    return true;
}

bool output_write_page(const char *path, const struct profile *profile,
                       const struct scaling *scaling) {
    bool written = output_write(path, html_write, &(struct html_page){profile, scaling});
    if (!written)
        message("cannot write %s: %m", path);
    return written;
}
