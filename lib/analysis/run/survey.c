#include "analysis/run/survey.h"

#include "analysis/run/file_pool.h"
#include "analysis/run/launches.h"
#include "format/file_names.h"
#include "support/files.h"
#include "support/numbers.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

char *run_file_successor(const char *spool_path, const char *result_ending) {
    return path_ends_with(spool_path, SPOOL_ENDING) && access(spool_path, F_OK) != 0 &&
                   errno == ENOENT
               ? strdup(file_name_beside(spool_path, result_ending).text)
               : NULL;
}

/* Takes `path` over. False without memory. */
static bool add_file(struct survey *survey, char *path) {
    if (path && VECTOR_APPEND(survey->files, (struct found_file){.path = path}))
        return true;
    free(path);
    return false;
}

static bool add_entry(struct survey *survey, const char *folder, const char *name) {
    return !file_stem_length(name) || add_file(survey, path_from(folder, name));
}

/* Leaves a file that cannot be read without a path. */
static void peek_at_file(void *context, size_t index) {
    const struct survey *survey = context;
    struct found_file *file = &survey->files.items[index];
    char *successor =
        survey->is_folder ? run_file_successor(file->path, profile_ending(SPOOL_TIMER)) : NULL;
    if (successor && access(successor, F_OK) != 0) {
        free(successor);
        successor = run_file_successor(file->path, trace_ending(SPOOL_TRACE));
    }
    if (successor) {
        free(file->path);
        file->path = successor;
    }
    if (!run_peek(file->path, &file->kind, &file->process)) {
        free(file->path);
        file->path = NULL;
    }
}

static void peek_at_files(struct survey *survey) {
    pool_run(
        (struct pool_job){0, survey->files.count, POOL_MOST_THREADS, peek_at_file, NULL, survey});
    size_t kept = 0;
    VECTOR_EACH (file, survey->files)
        if (file->path)
            survey->files.items[kept++] = *file;
    survey->unreadable = survey->files.count - kept;
    survey->files.count = kept;
}

int compare_processes(const struct identity *a, const struct identity *b) {
    int order = strcmp(a->run, b->run);
    order = order ? order : COMPARE(a->rank, b->rank);
    order = order ? order : strcmp(a->host, b->host);
    order = order ? order : COMPARE(a->birth, b->birth);
    return order ? order : COMPARE(a->pid, b->pid);
}

static int by_process(const void *left, const void *right) {
    const struct found_file *a = left;
    const struct found_file *b = right;
    int order = compare_processes(&a->process.identity, &b->process.identity);
    order = order ? order : COMPARE(a->process.start_unix_ns, b->process.start_unix_ns);
    return order ? order : strcmp(a->path, b->path);
}

static int by_newest(const void *left, const void *right) {
    const struct found_run *a = left;
    const struct found_run *b = right;
    int order = COMPARE(b->start_unix_ns, a->start_unix_ns);
    return order ? order : COMPARE(b->files, a->files);
}

size_t recorder_of(enum run_file kind) {
    return kind >= FILE_GPU_SPOOL ? 2 : kind >= FILE_TRACE_SPOOL;
}

/* After an exec, a second recording has the first one's pid and birth, and so makes it look alive.
 */
static void mark_if_replaced(struct found_file *file, const struct found_file *end) {
    struct process *old = &file->process;
    for (const struct found_file *other = file + 1; !old->complete && other < end; other++) {
        if (compare_processes(&old->identity, &other->process.identity) != 0)
            return;
        if (recorder_of(other->kind) == recorder_of(file->kind) &&
            other->process.start_unix_ns > old->start_unix_ns) {
            old->replaced = true;
            old->end_unix_ns = other->process.start_unix_ns;
            return;
        }
    }
}

static bool group_by_id(struct survey *survey) {
    survey->runs.count = 0;
    qsort(survey->files.items, survey->files.count, sizeof *survey->files.items, by_process);
    struct found_run *run = NULL;
    VECTOR_EACH (file, survey->files) {
        const char *id = file->process.identity.run;
        if (!run || !*id || strcmp(id, run->files->process.identity.run) != 0) {
            if (!(run = VECTOR_PUSH(survey->runs)))
                return false;
            *run = (struct found_run){file, 0, INT64_MAX};
        }
        run->count++;
        mark_if_replaced(file, survey->files.items + survey->files.count);
        if (file->process.start_unix_ns < run->start_unix_ns)
            run->start_unix_ns = file->process.start_unix_ns;
    }
    return run;
}

static bool group_into_runs(struct survey *survey) {
    if (!group_by_id(survey))
        return false;
    size_t launches = 0;
    VECTOR_EACH (run, survey->runs) {
        size_t count = launches_tell_apart(run->files, run->count);
        if (!count)
            return false;
        launches += count;
    }
    if (launches > survey->runs.count && !group_by_id(survey))
        return false;
    qsort(survey->runs.items, survey->runs.count, sizeof *survey->runs.items, by_newest);
    return true;
}

bool survey_take(struct survey *survey, const char *path) {
    *survey = (struct survey){0};
    DIR *folder = opendir(path);
    if (!folder && errno != ENOTDIR)
        return false;
    survey->is_folder = folder;
    bool sound = folder || add_file(survey, run_peek_keep(path));
    for (const struct dirent *entry = NULL; folder && sound && (entry = readdir(folder));)
        sound = add_entry(survey, path, entry->d_name);
    if (folder)
        closedir(folder);
    if (sound)
        peek_at_files(survey);
    return sound && (!survey->files.count || group_into_runs(survey));
}

void survey_free(struct survey *survey) {
    VECTOR_EACH (file, survey->files)
        free(file->path);
    VECTOR_FREE(survey->files);
    VECTOR_FREE(survey->runs);
}
