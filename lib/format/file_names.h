/* The names of a process's files: a stem, which is its own in the folder, and an ending. */
#ifndef LAPSE_FORMAT_FILE_NAMES_H
#define LAPSE_FORMAT_FILE_NAMES_H

#include "format/spool_format.h"

#include <limits.h>

#define SPOOL_ENDING ".spool"

enum {
    /* Stems with a plain number. The next has a hash of the process, so however many containers
     * have had its host name and pid, a search ends soon. */
    NUMBERED_STEMS = 9
};

struct file_name {
    char text[PATH_MAX];
};

/* A result's ending. The timer has only a profile, and the trace only a trace. */
const char *profile_ending(enum spool_content content);
const char *trace_ending(enum spool_content content);
/* Version 1 had a spool for each tool. */
const char *version_1_spool_ending(enum spool_content content);

/* The name that a process tries at its `attempt`, from 1. Empty if it is too long. */
struct file_name file_name_for(const char *directory, const struct identity *process,
                               unsigned attempt, const char *ending);
bool path_ends_with(const char *path, const char *ending);
/* The length of the stem in the path of a spool or result; 0 if it has no such ending. */
size_t file_stem_length(const char *path);
/* The same process's file with another ending. Empty if `path` has no known ending. */
struct file_name file_name_beside(const char *path, const char *ending);

#endif
