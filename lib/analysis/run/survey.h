/* Lists the files at a path, learns from their first bytes whose they are, and groups them by run.
 */
#ifndef LAPSE_ANALYSIS_RUN_SURVEY_H
#define LAPSE_ANALYSIS_RUN_SURVEY_H

#include "analysis/run/run_peek.h"

/* The files of one run, by rank and process. */
struct found_run {
    struct found_file *files;
    size_t count;
    int64_t start_unix_ns;
};

struct survey {
    VECTOR(struct found_file) files;
    VECTOR(struct found_run) runs; /* newest first */
    bool is_folder;
    size_t unreadable;
};

/* `path` is a folder, a file or a pipe. A file that cannot be read gets a message and is counted.
 * False, with errno set, if there is no such path or no memory. Free it whatever this returns. */
bool survey_take(struct survey *survey, const char *path);
void survey_free(struct survey *survey);

/* The order of a run's files: 0 for one process. */
int compare_processes(const struct identity *a, const struct identity *b);
/* From 0 to 2. Files with one recorder and start hold one recording. */
size_t recorder_of(enum run_file kind);
/* For a spool that was listed and is gone, as its process has since finished: the path of its
 * result, given its ending. The caller frees it. NULL if the spool is there.
 */
char *run_file_successor(const char *spool_path, const char *result_ending);

#endif
