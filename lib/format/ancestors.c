#include "format/ancestors.h"

#include "format/file_names.h"
#include "format/proc.h"
#include "support/files.h"

#include <stddef.h>
#include <string.h>
#include <unistd.h>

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

/* Earlier runs may have had the pid too, and their files may have been removed since. */
static bool take_run_of(struct identity *identity, const char *directory,
                        const struct proc_status *writer) {
    struct identity process = *identity;
    process.pid = writer->pid;
    process.birth = writer->birth;
    for (unsigned attempt = 1; attempt <= NUMBERED_STEMS + 2; attempt++) {
        struct file_name spool = file_name_for(directory, &process, attempt, SPOOL_ENDING);
        if (take_run(identity, spool.text, writer))
            return true;
        /* Most ancestors have no files at all. */
        if (attempt == 1 && access(spool.text, F_OK) != 0 &&
            access(file_name_beside(spool.text, profile_ending(SPOOL_TIMER)).text, F_OK) != 0 &&
            access(file_name_beside(spool.text, trace_ending(SPOOL_TRACE)).text, F_OK) != 0)
            break;
    }
    return false;
}

/* This process comes first, so that its images before and after exec agree. */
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
