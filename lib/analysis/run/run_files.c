#include "analysis/run/run_files.h"

#include "analysis/run/set_id.h"
#include "format/file_names.h"
#include "format/identity.h"
#include "support/display.h"
#include "support/message.h"
#include "support/number_set.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_OPENED_SPOOLS = 16 /* to learn the state of one run */
};

static bool out_of_memory(const char *path) {
    message("not enough memory to list the files of %s", path);
    return false;
}

/* Says what is wrong and returns false, also if there is no run. */
static bool take_survey(struct survey *survey, const char *path) {
    if (!survey_take(survey, path)) {
        if (errno == ENOMEM)
            return out_of_memory(path);
        message("cannot read %s: %m. Name the folder that a run wrote to, or a file in it", path);
        return false;
    }
    if (!survey->runs.count && !survey->unreadable)
        message("%s holds no profile, trace or spool. Did the program run with a tool, as in "
                "`lapse run -- PROGRAM`?",
                path);
    return survey->runs.count;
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
    survey_free(&survey);
    return sound;
}

bool run_find(struct run *run, const char *path, const char *id, enum run_preference preference) {
    struct survey survey;
    const struct found_run *chosen =
        take_survey(&survey, path) ? choose(&survey, path, id, preference) : NULL;
    *run = run_without_files(&survey, path);
    bool found = chosen && group_into_processes(run, chosen);
    survey_free(&survey);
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
    survey_free(&survey);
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

int32_t run_last_rank(const struct run *run) {
    int32_t last = -1;
    VECTOR_EACH (listed, run->processes) {
        const struct identity *identity = &listed->process.identity;
        int32_t known = identity->ranks > identity->rank ? identity->ranks - 1 : identity->rank;
        last = known > last ? known : last;
    }
    return last;
}

void run_free(struct run *run) {
    VECTOR_EACH (process, run->processes)
        free_process(process);
    VECTOR_FREE(run->processes);
}
