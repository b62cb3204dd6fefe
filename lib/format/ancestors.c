#include "format/ancestors.h"

#include "format/proc.h"
#include "format/spool_format.h"
#include "support/compiler.h"
#include "support/files.h"

#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_STEMS = 16, /* of one pid, which earlier runs may have had too */
    SPOOL_ENDINGS = 3,
};

/* Spools come first. A result only shows that its stem is taken. */
static const char *const endings[] = {".timer.spool", ".trace.spool", ".gpu.spool", ".profile.json",
                                      ".trace.json"};

static bool take_run(struct identity *identity, const char *path,
                     const struct proc_status *writer) {
    char start[offsetof(struct spool_header, start_tick) + 1];
    struct identity found;
    if (file_read_start(path, start, sizeof start) != sizeof start - 1 ||
        memcmp(start, SPOOL_MAGIC, strlen(SPOOL_MAGIC)) != 0)
        return false;
    memcpy(&found, start + offsetof(struct spool_header, process), sizeof found);
    if (found.pid != writer->pid || found.birth != writer->birth ||
        strncmp(found.pid_space, identity->pid_space, sizeof found.pid_space) != 0)
        return false;
    memcpy(identity->run, found.run, sizeof found.run - 1);
    identity->rank = found.rank;
    identity->ranks = found.ranks;
    return *identity->run;
}

static bool take_run_of(struct identity *identity, const char *directory,
                        const struct proc_status *writer) {
    bool is_taken = true;
    for (unsigned number = 1; is_taken && number <= MOST_STEMS; number++) {
        char suffix[16] = "";
        if (number > 1)
            snprintf(suffix, sizeof suffix, "-%u", number);
        is_taken = false;
        for (size_t i = 0; i < COUNT_OF(endings); i++) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s/%s-%d%s%s", directory, identity->host, writer->pid,
                     suffix, endings[i]);
            if (access(path, F_OK) != 0)
                continue;
            if (i < SPOOL_ENDINGS && take_run(identity, path, writer))
                return true;
            is_taken = true;
        }
    }
    return false;
}

/* This process comes first, so that its tools agree, and so do its images before and after exec. */
bool ancestors_give_run(struct identity *identity, const char *directory) {
    int32_t pid = access(directory, X_OK) == 0 ? identity->pid : 0;
    for (int depth = 0; depth <= MOST_ANCESTORS && pid > 0; depth++) {
        struct proc_status writer = proc_status(pid);
        if (writer.birth && take_run_of(identity, directory, &writer))
            return true;
        pid = writer.parent;
    }
    return false;
}
