#include "analysis/run/run_peek.h"

#include "analysis/profile/json_walk.h"
#include "analysis/profile/profile.h"
#include "format/file_names.h"
#include "support/files.h"
#include "support/message.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PEEKED_BYTES = 4096
};

struct search {
    struct process *process;
    bool found;
};

static bool peek_spool(const char *path, enum run_file *kind, struct process *process) {
    struct spool_header header;
    if (!spool_peek(&header, path))
        return false;
    process_from_header(process, &header);
    *kind = header.content == SPOOL_TIMER   ? FILE_TIMER_SPOOL
            : header.content == SPOOL_TRACE ? FILE_TRACE_SPOOL
                                            : FILE_GPU_SPOOL;
    return true;
}

static bool peek_trace(const char *path, const char *events, struct process *process) {
    cJSON *event = cJSON_ParseWithOpts(events, NULL, false);
    bool found = process_from_json(process, cJSON_GetObjectItemCaseSensitive(event, "args"));
    cJSON_Delete(event);
    if (!found)
        message("%s is not a file of Lapse's, or is damaged: it is no profile, and does not start "
                "with the \"lapse_process\" event of a trace",
                path);
    return found;
}

static bool find_process(void *context, const char *key, const cJSON *value, bool is_element) {
    struct search *search = context;
    search->found =
        !is_element && strcmp(key, "process") == 0 && process_from_json(search->process, value);
    return !search->found;
}

static bool peek_profile(const char *path, const char *start, size_t size,
                         struct process *process) {
    struct search search = {process, false};
    json_walk(start, size, find_process, &search);
    if (search.found)
        return true;
    /* It was reformatted, holds a whole run, or is no profile. */
    struct profile profile;
    if (!profile_read_json(&profile, path))
        return false;
    *process = profile.processes.count == 1 ? *profile.processes.items : (struct process){0};
    profile_free(&profile);
    return true;
}

bool run_peek(const char *path, enum run_file *kind, struct process *process) {
    if (path_ends_with(path, SPOOL_ENDING))
        return peek_spool(path, kind, process);
    size_t size = 0;
    char *start = json_load(path, PEEKED_BYTES, &size);
    if (!start)
        return false;
    const char *first = start + strspn(start, " \t\r\n");
    bool known = false;
    if (strncmp(start, SPOOL_MAGIC, strlen(SPOOL_MAGIC)) == 0) {
        known = peek_spool(path, kind, process);
    } else if (*first == '[') {
        *kind = path_ends_with(path, trace_ending(SPOOL_GPU)) ? FILE_GPU_TRACE : FILE_TRACE;
        known = peek_trace(path, first + 1, process);
    } else {
        *kind = path_ends_with(path, profile_ending(SPOOL_GPU)) ? FILE_GPU_PROFILE : FILE_PROFILE;
        known = peek_profile(path, start, size, process);
    }
    free(start);
    return known;
}

char *run_peek_keep(const char *path) {
    struct stat status;
    int source =
        stat(path, &status) == 0 && S_ISFIFO(status.st_mode) ? file_open(path, O_RDONLY) : -1;
    if (source < 0)
        return strdup(path);
    int copy = memfd_create("pipe", MFD_CLOEXEC);
    char block[PEEKED_BYTES];
    ssize_t size = -1;
    while (copy >= 0 && (size = read(source, block, sizeof block)) > 0)
        if (!file_write(copy, block, (size_t)size))
            break;
    /* Under the pipe's own number, so that a message about /dev/fd/63 still names it. */
    char *end = NULL;
    long number =
        strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ? strtol(basename(path), &end, 10) : -1;
    close(source);
    if (size == 0 && number > STDERR_FILENO && !*end && dup2(copy, (int)number) >= 0) {
        close(copy);
        return strdup(path);
    }
    char *kept = NULL;
    return size == 0 && asprintf(&kept, "/dev/fd/%d", copy) >= 0 ? kept : NULL;
}
