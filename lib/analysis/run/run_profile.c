#include "analysis/run/run_profile.h"

#include "analysis/findings/findings.h"
#include "analysis/profile/profile_merge.h"
#include "analysis/run/file_pool.h"
#include "format/file_names.h"
#include "support/message.h"
#include "support/number_set.h"

#include <string.h>

enum {
    MOST_ROWS_IN_FLIGHT = 200000 /* in the profiles that have been read and not yet merged */
};

struct progress {
    const struct run *run;
    struct run_reading reading;
    struct profile *whole;
    struct profile first; /* the first rank, kept as it is in case it is the only one */
    struct profile rank;  /* the one being read */
    struct profile waiting[POOL_MOST_THREADS]; /* empty if the process could not be read */
    struct census census;
    size_t unreadable, last_rows;
    bool failed;
};

static bool read_spool(struct profile *profile, const char *path, enum spool_content content,
                       const struct process *listed) {
    char *successor = run_file_successor(path, profile_ending(content));
    if (successor) {
        bool read = profile_read_json(profile, successor);
        free(successor);
        return read;
    }
    struct spool spool;
    bool read =
        run_open_spool(&spool, path, content, listed) && profile_take_spool(profile, &spool);
    if (read)
        profile->processes.items->replaced = listed->replaced;
    if (read && listed->replaced)
        profile_free_snapshots(profile);
    return read;
}

static bool read_either(struct profile *profile, const char *result, const char *spool,
                        enum spool_content content, const struct process *listed) {
    return (result && profile_read_json(profile, result)) ||
           (spool && read_spool(profile, spool, content, listed));
}

static void move(struct profile *to, struct profile *from) {
    *to = *from;
    *from = (struct profile){0};
}

static bool has_gpu_figures(const struct run_process *process) {
    return process->paths[FILE_GPU_PROFILE] || process->paths[FILE_GPU_SPOOL];
}

bool run_read_process(struct profile *profile, const struct run_process *process) {
    char *const *paths = process->paths;
    bool has_timer = read_either(profile, paths[FILE_PROFILE], paths[FILE_TIMER_SPOOL], SPOOL_TIMER,
                                 &process->process);
    struct profile gpu;
    if (!read_either(&gpu, paths[FILE_GPU_PROFILE], paths[FILE_GPU_SPOOL], SPOOL_GPU,
                     &process->process)) {
        if (has_timer && has_gpu_figures(process))
            profile->complete = false;
        return has_timer;
    }
    if (!has_timer) {
        move(profile, &gpu);
        profile->complete &= !paths[FILE_PROFILE] && !paths[FILE_TIMER_SPOOL];
        return true;
    }
    bool joined = profile_add_gpu(profile, &gpu);
    profile_free(&gpu);
    if (!joined) {
        message("not enough memory to add GPU figures to a profile. Read it where there is more");
        profile_free(profile);
    }
    return joined;
}

static bool end_rank(struct progress *progress) {
    if (!progress->rank.processes.count)
        return true;
    /* A saved report of several ranks brings its own findings. */
    if (progress->rank.rank_count == 1)
        census_add_rank(&progress->census, &progress->rank);
    if (progress->reading.see_rank)
        progress->reading.see_rank(progress->reading.context, &progress->rank);
    if (!progress->whole->processes.count && !progress->first.processes.count) {
        move(&progress->first, &progress->rank);
        return true;
    }
    bool sound =
        (!progress->first.processes.count || profile_add_rank(progress->whole, &progress->first)) &&
        profile_add_rank(progress->whole, &progress->rank);
    profile_free(&progress->first);
    profile_free(&progress->rank);
    return sound;
}

static bool add_process(struct progress *progress, struct profile *process) {
    const struct process *earlier = progress->rank.processes.items;
    bool sound = !earlier || earlier->identity.rank == process->processes.items->identity.rank ||
                 end_rank(progress);
    if (!progress->rank.processes.count)
        move(&progress->rank, process);
    else
        sound = sound && profile_add_process(&progress->rank, process);
    return sound;
}

static void read_listed(void *context, size_t index) {
    struct progress *progress = context;
    struct profile *process = &progress->waiting[index % POOL_MOST_THREADS];
    const struct run_reading *reading = &progress->reading;
    if (!(reading->read_process ? reading->read_process : run_read_process)(
            process, &progress->run->processes.items[index]))
        *process = (struct profile){0};
    /* The survey's id tells a launch from others that the file does not. */
    const struct identity *listed = &progress->run->processes.items[index].process.identity;
    if (process->processes.count == 1 && *listed->run)
        memcpy(process->processes.items->identity.run, listed->run, sizeof listed->run);
}

static void merge_listed(void *context, size_t index) {
    struct progress *progress = context;
    struct profile *process = &progress->waiting[index % POOL_MOST_THREADS];
    const struct run_process *listed = &progress->run->processes.items[index];
    progress->last_rows = 0;
    for (size_t table = 0; table < PROFILE_TABLES; table++)
        progress->last_rows += process->tables[table].list.count;
    if (process->processes.count)
        progress->failed = progress->failed || !add_process(progress, process);
    else
        progress->unreadable += progress->reading.read_process || listed->paths[FILE_PROFILE] ||
                                listed->paths[FILE_TIMER_SPOOL] || has_gpu_figures(listed);
    profile_free(process);
}

/* The first process tells how large a profile is, and so how many can be read at once. */
static void read_processes(struct progress *progress) {
    pool_run((struct pool_job){0, 1, 1, read_listed, merge_listed, progress});
    size_t threads = 2 + MOST_ROWS_IN_FLIGHT / (progress->last_rows + 1);
    pool_run((struct pool_job){1, progress->run->processes.count,
                               threads < POOL_MOST_THREADS ? threads : POOL_MOST_THREADS,
                               read_listed, merge_listed, progress});
}

static bool find_missing_ranks(struct profile *profile, const struct run *run) {
    struct number_set missing = {0};
    int64_t next = 0;
    VECTOR_EACH (process, profile->processes) {
        number_set_add(&missing, next, (int64_t)process->identity.rank - 1);
        next = (int64_t)process->identity.rank + 1;
    }
    number_set_add(&missing, next, run_last_rank(run));
    if (!missing.count)
        return true;
    profile->complete = false;
    return (profile->missing_ranks = profile_text(profile, number_set_text(&missing).text));
}

bool run_read_profile(struct profile *profile, struct run *run, struct run_reading reading) {
    *profile = (struct profile){0};
    struct progress progress = {.run = run, .reading = reading, .whole = profile};
    if (!reading.read_process)
        run_add_siblings(run, FILE_PROFILE);
    read_processes(&progress);
    size_t unreadable = progress.unreadable;
    bool sound = !progress.failed && end_rank(&progress);
    if (sound && !profile->processes.count)
        move(profile, &progress.first);
    profile_free(&progress.first);
    profile_free(&progress.rank);
    run->unreadable += unreadable;
    profile->complete &= !unreadable;
    bool has_ranks = run->is_whole && *run->processes.items->process.identity.run;
    sound = sound && (!has_ranks || find_missing_ranks(profile, run)) &&
            findings_find(profile, &progress.census);
    census_free(&progress.census);
    if (!sound)
        message("not enough memory to merge %s. Read it where there is more", run->path);
    else if (profile->processes.count)
        return true;
    else if (!unreadable && !run->is_folder)
        message(
            "%s is a trace, and no profile lies beside it. Name the run's folder, run again with "
            "`lapse run -t timer,trace`, or see the trace with `lapse export`",
            run->path);
    else if (!unreadable)
        message("the run in %s has no profile, as the timer was not among its tools. Run it again "
                "with the timer (`lapse run -t timer,trace`), or see its trace with `lapse export`",
                run->path);
    profile_free(profile);
    return false;
}
