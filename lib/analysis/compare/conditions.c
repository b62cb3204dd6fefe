#include "analysis/compare/conditions.h"

#include <math.h>
#include <time.h>

/* A wait holds up those who wait for that thread, but many ranks' waits mostly overlap. */
#define MOST_DELAY_PER_WAIT 2

const char *run_metadata(const struct profile *run, const char *key) {
    const struct row *row = profile_find_row(run, PROFILE_METADATA, key, 0);
    return row ? row->value : NULL;
}

struct cell run_date(const struct profile *run) {
    struct cell date = {""};
    time_t start = run->processes.items->start_unix_ns / 1000000000;
    struct tm local;
    if (!start || !localtime_r(&start, &local) ||
        !strftime(date.text, sizeof date.text, "%F %T", &local))
        *date.text = '\0';
    return date;
}

double run_wait_share(const struct profile *run) {
    double share = 0;
    VECTOR_EACH (process, run->processes)
        share = fmax(share, process->main_cpu_wait_s / run->wall_s);
    return fmin(share, 0.95);
}

/* A thread pool's workers may record nothing, so its setting comes first. */
static int32_t threads_of(const struct profile *run) {
    const char *setting = run_metadata(run, "KOKKOS_NUM_THREADS");
    setting = setting ? setting : run_metadata(run, "OMP_NUM_THREADS");
    long most = setting ? strtol(setting, NULL, 10) : 0;
    if (most > 0 && most < INT16_MAX)
        return (int32_t)most;
    int32_t threads =
        run->processes.count == 1 && run->threads.count ? (int32_t)run->threads.count : 1;
    VECTOR_EACH (process, run->processes)
        threads = process->threads > threads ? process->threads : threads;
    return threads;
}

static double cpu_speed_of(const struct profile *run) {
    double sum = 0;
    VECTOR_EACH (process, run->processes) {
        if (!process->cpu_speed)
            return 0;
        sum += (double)process->cpu_speed;
    }
    return sum / (double)run->processes.count;
}

struct conditions conditions_of(const struct run_set *set) {
    const struct profile *last = set->runs.items;
    struct conditions found = {.ranks = last->rank_count, .threads = threads_of(last)};
    found.is_parallel = last->processes.count > 1 || found.threads > 1;
    found.delay_s = INFINITY;
    VECTOR_EACH (run, set->runs) {
        double share = run_wait_share(run);
        size_t calmer = 0;
        VECTOR_EACH (other, set->runs)
            calmer += run_wait_share(other) < share;
        if (calmer <= (set->runs.count - 1) / 2 && calmer <= 2)
            found.wait_share = fmax(found.wait_share, share);
        found.delay_s = fmin(found.delay_s,
                             share * run->wall_s * (found.is_parallel ? MOST_DELAY_PER_WAIT : 1));
        found.cpu_speed = fmax(found.cpu_speed, cpu_speed_of(run));
    }
    return found;
}
