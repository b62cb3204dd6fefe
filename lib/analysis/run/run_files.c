#include "analysis/run/run_files.h"

#include "analysis/run/file_pool.h"
#include "analysis/run/set_id.h"
#include "format/file_names.h"
#include "support/display.h"
#include "support/files.h"
#include "support/message.h"
#include "support/number_set.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_OPENED_SPOOLS = 16 /* to learn the state of one run */
};

struct found_file {
    struct process process;
    enum run_file kind;
    char *path;
};

/* The files of one run. */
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

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static bool out_of_memory(const char *path) {
    message("not enough memory to list the files of %s", path);
    return false;
}

char *run_file_successor(const char *spool_path, const char *result_ending) {
    return path_ends_with(spool_path, SPOOL_ENDING) && access(spool_path, F_OK) != 0 &&
                   errno == ENOENT
               ? strdup(file_name_beside(spool_path, result_ending).text)
               : NULL;
}

/* Takes `path` over. False without memory. */
static bool add_file(struct survey *survey, char *path) {
    struct found_file *file = path ? VECTOR_PUSH(survey->files) : NULL;
    if (file)
        file->path = path;
    else
        free(path);
    return file;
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

static int compare_processes(const struct identity *a, const struct identity *b) {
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

/* Files with one recorder and start hold one recording. */
static size_t recorder_of(enum run_file kind) {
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

static bool group_into_runs(struct survey *survey) {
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
    if (run)
        qsort(survey->runs.items, survey->runs.count, sizeof *run, by_newest);
    return run;
}

static bool take_survey(struct survey *survey, const char *path) {
    *survey = (struct survey){0};
    DIR *folder = opendir(path);
    if (!folder && errno != ENOTDIR) {
        message("cannot read %s: %m. Name the folder that a run wrote to, or a file in it", path);
        return false;
    }
    survey->is_folder = folder;
    bool sound = folder || add_file(survey, run_peek_keep(path));
    for (const struct dirent *entry = NULL; folder && sound && (entry = readdir(folder));)
        sound = add_entry(survey, path, entry->d_name);
    if (folder)
        closedir(folder);
    if (sound)
        peek_at_files(survey);
    if (sound && !survey->files.count && !survey->unreadable)
        message("%s holds no profile, trace or spool. Did the program run with a tool, as in "
                "`lapse run -- PROGRAM`?",
                path);
    if (sound && !survey->files.count)
        return false;
    return (sound && group_into_runs(survey)) || out_of_memory(path);
}

static void free_survey(struct survey *survey) {
    VECTOR_EACH (file, survey->files)
        free(file->path);
    VECTOR_FREE(survey->files);
    VECTOR_FREE(survey->runs);
}

/* A profile of a whole run has no id, and goes by its file's name. */
static const char *id_of(const struct found_run *run) {
    const char *id = run->files->process.identity.run;
    return *id ? id : basename(run->files->path);
}

static struct label describe(const struct found_run *run) {
    struct label label = {"a profile by itself"};
    time_t start = run->start_unix_ns / 1000000000;
    struct tm local;
    char date[32] = "";
    if (!start || !localtime_r(&start, &local) || !strftime(date, sizeof date, "%F %T", &local))
        return label;
    struct number_set ranks = {0};
    for (const struct found_file *file = run->files; file < run->files + run->count; file++)
        number_set_add(&ranks, file->process.identity.rank, file->process.identity.rank);
    snprintf(label.text, sizeof label.text, "%s, %.120s%s", date,
             display_label(run->files->process.identity.program, 30).text,
             ranks.count > 1 ? display_format(", %zu ranks", (size_t)ranks.count).text : "");
    return label;
}

/* Only a heartbeat in the spool tells whether a process on another host lives. */
static enum liveness liveness_in_spool(const char *path) {
    struct spool spool;
    enum liveness liveness = spool_open(&spool, path) ? spool.liveness : LIVENESS_UNKNOWN;
    spool_close(&spool);
    return liveness;
}

/* That of its liveliest unfinished process. */
static const char *state_of(const struct found_run *run) {
    struct process whole = {.complete = true};
    size_t opened = 0;
    for (const struct found_file *file = run->files; file < run->files + run->count; file++) {
        if (file->process.complete || file->process.replaced)
            continue;
        enum liveness liveness = identity_liveness(&file->process.identity);
        if (liveness == LIVENESS_UNKNOWN && path_ends_with(file->path, SPOOL_ENDING)) {
            if (opened++ >= MOST_OPENED_SPOOLS)
                continue;
            liveness = liveness_in_spool(file->path);
        }
        whole.complete = false;
        whole.liveness = liveness == LIVENESS_DEAD ? whole.liveness : liveness;
        if (liveness == LIVENESS_ALIVE)
            break;
    }
    return process_state(&whole);
}

static const struct found_run *choose(const struct survey *survey, const char *path, const char *id,
                                      enum run_preference preference) {
    const struct found_run *chosen = survey->runs.items;
    bool is_one_set = true;
    VECTOR_EACH (run, survey->runs)
        is_one_set &= ids_share_a_set(id_of(run), id_of(chosen));
    if (!id && survey->runs.count > 1 && !is_one_set) {
        VECTOR_EACH (run, survey->runs) {
            if (preference == RUN_NEWEST || strcmp(state_of(run), "running") == 0) {
                chosen = run;
                break;
            }
        }
        message("%s holds %zu runs; reading the newest %s(%s). `lapse report --runs` lists them",
                path, survey->runs.count, chosen == survey->runs.items ? "" : "that is running ",
                describe(chosen).text);
    }
    if (!id)
        return chosen;
    size_t matches = 0;
    VECTOR_EACH (run, survey->runs) {
        if (strcmp(id_of(run), id) == 0)
            return run;
        if (strncmp(id_of(run), id, strlen(id)) == 0 &&
            !(matches && ids_share_a_set(id_of(run), id_of(chosen)))) {
            chosen = run;
            matches++;
        }
    }
    if (matches != 1)
        message("%s holds %s run whose id starts with \"%s\". `lapse report --runs` lists them",
                path, matches ? "more than one" : "no", id);
    return matches == 1 ? chosen : NULL;
}

/* One spool may serve several tools. */
static bool add_path(struct run_process *process, const struct found_file *file, const char *path) {
    static const enum run_file spools[] = {[SPOOL_TIMER] = FILE_TIMER_SPOOL,
                                           [SPOOL_TRACE] = FILE_TRACE_SPOOL,
                                           [SPOOL_GPU] = FILE_GPU_SPOOL};
    bool sound = process->paths[file->kind] || (process->paths[file->kind] = strdup(path));
    for (size_t content = SPOOL_TIMER; content <= SPOOL_GPU; content++)
        if (file->process.contents >> content & 1 && !process->paths[spools[content]])
            sound &= (process->paths[spools[content]] = strdup(path)) != NULL;
    return sound;
}

static bool group_into_processes(struct run *run, const struct found_run *found) {
    struct run_process *process = NULL;
    const struct found_file *latest[3] = {0};
    for (struct found_file *file = found->files; file < found->files + found->count; file++) {
        const struct found_file *earlier = latest[recorder_of(file->kind)];
        if (!process || compare_processes(&process->process.identity, &file->process.identity) ||
            (earlier && earlier->process.start_unix_ns != file->process.start_unix_ns)) {
            if (!(process = VECTOR_PUSH(run->processes)))
                return out_of_memory(run->path);
            process->process = file->process;
            memset(latest, 0, sizeof latest);
        }
        latest[recorder_of(file->kind)] = file;
        if (!add_path(process, file, file->path))
            return out_of_memory(run->path);
        free(file->path);
        file->path = NULL;
    }
    return true;
}

static struct run run_without_files(const struct survey *survey, const char *path) {
    return (struct run){.path = path,
                        .is_folder = survey->is_folder,
                        .is_whole = survey->is_folder,
                        .unreadable = survey->unreadable};
}

bool run_visit_all(const char *path, bool (*see)(void *context, struct run *run), void *context) {
    struct survey survey;
    bool sound = take_survey(&survey, path);
    VECTOR_EACH (found, survey.runs) {
        struct run run = run_without_files(&survey, path);
        sound = sound && group_into_processes(&run, found) && see(context, &run);
        run_free(&run);
    }
    free_survey(&survey);
    return sound;
}

bool run_find(struct run *run, const char *path, const char *id, enum run_preference preference) {
    struct survey survey;
    const struct found_run *chosen =
        take_survey(&survey, path) ? choose(&survey, path, id, preference) : NULL;
    *run = run_without_files(&survey, path);
    bool found = chosen && group_into_processes(run, chosen);
    free_survey(&survey);
    if (!found)
        run_free(run);
    return found;
}

bool run_list(const char *path,
              void (*see)(const char *id, const char *description, const char *state)) {
    struct survey survey;
    bool found = take_survey(&survey, path);
    VECTOR_EACH (run, survey.runs)
        see(id_of(run), describe(run).text, state_of(run));
    free_survey(&survey);
    return found;
}

static void free_process(struct run_process *process) {
    for (size_t kind = 0; kind < FILE_KINDS; kind++)
        free(process->paths[kind]);
}

bool run_keep_rank(struct run *run, int32_t rank) {
    if (!*run->processes.items->process.identity.run) {
        message("%s does not keep ranks apart. Name the folder that the run wrote to", run->path);
        return false;
    }
    struct number_set ranks = {0};
    size_t kept = 0;
    VECTOR_EACH (process, run->processes) {
        number_set_add(&ranks, process->process.identity.rank, process->process.identity.rank);
        if (process->process.identity.rank == rank)
            run->processes.items[kept++] = *process;
        else
            free_process(process);
    }
    run->processes.count = kept;
    run->is_whole = false;
    if (!kept)
        message("%s has no file of rank %d; it has %s", run->path, rank,
                number_set_named(&ranks, "rank").text);
    return kept;
}

static void add_sibling(struct run_process *process, const char *path, const char *ending) {
    struct file_name sibling = file_name_beside(path, ending);
    struct found_file found;
    if (access(sibling.text, F_OK) == 0 && run_peek(sibling.text, &found.kind, &found.process) &&
        compare_processes(&found.process.identity, &process->process.identity) == 0)
        add_path(process, &found, sibling.text);
}

void run_add_siblings(struct run *run, enum run_file result) {
    bool is_trace = result == FILE_TRACE;
    if (run->is_folder || run_has(run, result) ||
        run_has(run, is_trace ? FILE_TRACE_SPOOL : FILE_TIMER_SPOOL) ||
        run_has(run, is_trace ? FILE_GPU_TRACE : FILE_GPU_PROFILE) || run_has(run, FILE_GPU_SPOOL))
        return;
    add_sibling(run->processes.items, run->path,
                is_trace ? trace_ending(SPOOL_TRACE) : profile_ending(SPOOL_TIMER));
    add_sibling(run->processes.items, run->path, SPOOL_ENDING);
    add_sibling(run->processes.items, run->path,
                version_1_spool_ending(is_trace ? SPOOL_TRACE : SPOOL_TIMER));
}

bool run_open_spool(struct spool *spool, const char *path, enum spool_content content,
                    const struct process *listed) {
    bool opened = spool_open_as(spool, path, content);
    if (!opened || !listed->replaced)
        return opened;
    double ticks =
        (double)(listed->end_unix_ns - spool->header.start_unix_ns) / spool->header.ns_per_tick;
    spool->liveness = LIVENESS_DEAD;
    if (ticks >= 0 && ticks < 1e18)
        spool->last_tick = spool->header.start_tick + (uint64_t)ticks;
    return true;
}

bool run_has(const struct run *run, enum run_file kind) {
    VECTOR_EACH (process, run->processes)
        if (process->paths[kind])
            return true;
    return false;
}

void run_free(struct run *run) {
    VECTOR_EACH (process, run->processes)
        free_process(process);
    VECTOR_FREE(run->processes);
}
