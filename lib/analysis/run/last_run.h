/* A run that records nothing leaves no file, and the run before it would pass for the last. So
 * `lapse run` leaves a note in the folder, and removes it once something has been recorded. */
#ifndef LAPSE_ANALYSIS_RUN_LAST_RUN_H
#define LAPSE_ANALYSIS_RUN_LAST_RUN_H

#include "format/identity.h"

struct last_run {
    int64_t start_unix_ns;
    /* Empty if earlier runs may have the same id, as under a launcher or LAPSE_RUN. */
    char id[sizeof((struct identity *)0)->run];
};

/* Before the command starts. `id` is NULL unless it is new. */
struct last_run last_run_announce(const char *directory, const char *id);
/* Removes the note, unless a later run has replaced it. */
void last_run_withdraw(const char *directory, const struct last_run *announced);
/* Whether this process began with that run or after it. */
bool last_run_has_reached(const struct last_run *last, const char *run, int64_t start_unix_ns);
/* False if the folder has no note. */
bool last_run_read(struct last_run *last, const char *directory);

#endif
