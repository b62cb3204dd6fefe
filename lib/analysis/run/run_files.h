/* Finds the files of one run, and which process each belongs to, from their first bytes. */
#ifndef LAPSE_ANALYSIS_RUN_RUN_FILES_H
#define LAPSE_ANALYSIS_RUN_RUN_FILES_H

#include "analysis/run/survey.h"

/* A kill can leave both a spool and its result. They hold the same, so read only one. */
struct run_process {
    /* As one of its files begins: a spool gives no wall_s or liveness here, and an end only if the
     * process was replaced. Its identity is empty for a profile of a whole run, which is a run to
     * itself. */
    struct process process;
    char *paths[FILE_KINDS]; /* NULL where there is no such file */
};

struct run {
    const char *path;                     /* as given; borrowed */
    VECTOR(struct run_process) processes; /* by rank; at least one */
    bool is_folder;
    bool is_whole;     /* a folder with no rank picked: a rank that is not here is missing */
    size_t unreadable; /* files that a message has named, of this run or another */
};

enum run_preference {
    RUN_NEWEST,
    RUN_NEWEST_ALIVE /* or the newest, if none is */
};

/* `path` is a file, a pipe, or a folder. Of a folder's runs this takes the one whose id is or
 * starts with `id`; or, if that is NULL, the preferred one, saying so. These say what is wrong and
 * return false. */
bool run_find(struct run *run, const char *path, const char *id, enum run_preference preference);
/* Shows `see` each run, newest first, until it returns false. */
bool run_visit_all(const char *path, bool (*see)(void *context, struct run *run), void *context);
bool run_keep_rank(struct run *run, int32_t rank);
/* Describes each run, newest first. */
bool run_list(const char *path,
              void (*see)(const char *id, const char *description, const char *state));
void run_free(struct run *run);

/* For a file that was named by itself: adds its process's FILE_PROFILE or FILE_TRACE, or the spool
 * of that, if it has none and one lies beside it. */
void run_add_siblings(struct run *run, enum run_file result);
bool run_has(const struct run *run, enum run_file kind);
/* The highest rank that its files show or imply. */
int32_t run_last_rank(const struct run *run);
/* spool_open, for a spool of the process `listed`. The pid of one that called exec lives on, but
 * its recording ended with the next one's start. */
bool run_open_spool(struct spool *spool, const char *path, enum spool_content content,
                    const struct process *listed);

#endif
