#include "format/file_names.h"

#include "support/compiler.h"
#include "support/hash.h"

#include <inttypes.h>
#include <stdio.h>

const char *profile_ending(enum spool_content content) {
    return content == SPOOL_GPU ? ".gpu.profile.json" : ".profile.json";
}

const char *trace_ending(enum spool_content content) {
    return content == SPOOL_GPU ? ".gpu.trace.json" : ".trace.json";
}

const char *version_1_spool_ending(enum spool_content content) {
    return content == SPOOL_GPU     ? ".gpu.spool"
           : content == SPOOL_TRACE ? ".trace.spool"
                                    : ".timer.spool";
}

struct file_name file_name_for(const char *directory, const struct identity *process,
                               unsigned attempt, const char *ending) {
    char suffix[32] = "";
    if (attempt > NUMBERED_STEMS)
        snprintf(suffix, sizeof suffix, "-%" PRIu64,
                 (hash_text(process->pid_space, process->birth) >> 24) + attempt);
    else if (attempt > 1)
        snprintf(suffix, sizeof suffix, "-%u", attempt);
    struct file_name name;
    if ((size_t)snprintf(name.text, sizeof name.text, "%s/%s-%d%s%s", directory, process->host,
                         process->pid, suffix, ending) >= sizeof name.text)
        *name.text = '\0';
    return name;
}

bool path_ends_with(const char *path, const char *ending) {
    return strlen(path) >= strlen(ending) &&
           strcmp(path + strlen(path) - strlen(ending), ending) == 0;
}

size_t file_stem_length(const char *path) {
    const char *const endings[] = {
        profile_ending(SPOOL_GPU),           trace_ending(SPOOL_GPU),
        profile_ending(SPOOL_TIMER),         trace_ending(SPOOL_TRACE),
        version_1_spool_ending(SPOOL_GPU),   version_1_spool_ending(SPOOL_TIMER),
        version_1_spool_ending(SPOOL_TRACE), SPOOL_ENDING};
    size_t length = strlen(path);
    for (size_t at = 0; at < COUNT_OF(endings); at++)
        if (length > strlen(endings[at]) && path_ends_with(path, endings[at]))
            return length - strlen(endings[at]);
    return 0;
}

struct file_name file_name_beside(const char *path, const char *ending) {
    struct file_name name;
    int stem = (int)file_stem_length(path);
    if (!stem || (size_t)snprintf(name.text, sizeof name.text, "%.*s%s", stem, path, ending) >=
                     sizeof name.text)
        *name.text = '\0';
    return name;
}
