#include "analysis/profile/profile_totals.h"

#include <math.h>

struct thread_totals {
    double calls, in_regions, in_longest_row;
    double in_others; /* which may lie inside those regions or outside them */
};

/* After its parent's end, as a fiber's region can last, or a kernel that another thread ends. */
static double outlasting_seconds(const struct row *row) {
    return row_metric(row, "outlasting_s");
}

/* The child's time on threads that have the parent too. An OpenMP worker's is no part of it. */
static double time_within(const struct row *child, const struct row *parent) {
    double seconds = 0;
    uint32_t at = 0;
    VECTOR_EACH (part, child->threads) {
        while (at < parent->threads.count && parent->threads.items[at].thread < part->thread)
            at++;
        if (at < parent->threads.count && parent->threads.items[at].thread == part->thread)
            seconds += part->total;
    }
    return fmax(seconds - outlasting_seconds(child), 0);
}

static void find_self_times(struct rows *nodes) {
    VECTOR_EACH (node, nodes->list) {
        node->self = node->total;
        if (node->parent != NO_ROW) {
            struct row *parent = &nodes->list.items[node->parent];
            parent->self = fmax(parent->self - time_within(node, parent), 0);
        }
    }
}

static void add_to_threads(struct thread_totals *threads, struct rows *rows) {
    VECTOR_EACH (row, rows->list) {
        row_join_threads(row);
        VECTOR_EACH (part, row->threads) {
            struct thread_totals *thread = &threads[part->thread];
            double outlasting = fmin(outlasting_seconds(row), part->total);
            thread->calls += (double)part->calls;
            /* Calls that outlast their parents may overlap each other. */
            thread->in_longest_row =
                fmax(thread->in_longest_row, part->total - (part->calls > 1 ? outlasting : 0));
            thread->in_others += row->kind == KIND_SECTION ? part->total : outlasting;
            if (row->kind != KIND_SECTION && row->parent == NO_ROW)
                thread->in_regions += part->total;
        }
    }
}

static void add_efforts(struct thread_totals *threads, const struct spool *spool,
                        const struct map *thread_numbers) {
    VECTOR_EACH (record, spool->records) {
        const struct spool_effort *effort = (const struct spool_effort *)*record;
        if ((*record)->type != RECORD_EFFORT || effort->epoch != (uint32_t)spool->header.epoch)
            continue;
        uint64_t number = map_get(thread_numbers, effort->thread);
        if (number)
            threads[number - 1].calls += (double)effort->parts / EFFORT_PER_PAIR;
    }
}

bool profile_find_totals(struct profile *profile, const struct spool *spool,
                         const struct map *thread_numbers) {
    struct thread_totals *threads = calloc(profile->threads.count + 1, sizeof *threads);
    if (!threads)
        return false;
    add_to_threads(threads, &profile->tables[PROFILE_NODES]);
    add_to_threads(threads, &profile->tables[PROFILE_SECTIONS]);
    find_self_times(&profile->tables[PROFILE_NODES]);
    add_efforts(threads, spool, thread_numbers);
    double calls = 0;
    double most_calls = 0;
    double least_covered = 0;
    double most_covered = 0;
    for (const struct thread_totals *thread = threads; thread < threads + profile->threads.count;
         thread++) {
        calls += thread->calls;
        most_calls = fmax(most_calls, thread->calls);
        least_covered = fmax(least_covered, fmax(thread->in_regions, thread->in_longest_row));
        most_covered = fmax(most_covered, thread->in_regions + thread->in_others);
    }
    free(threads);

    struct process *process = profile->processes.items;
    process->threads = (int32_t)profile->threads.count;
    double pair_s = spool->header.pair_ticks * spool_seconds(spool, 1);
    profile->complete = process_is_whole(process);
    profile->wall_s = profile->summed_wall_s = process->wall_s;
    profile->uninstrumented_min_s = fmax(process->wall_s - most_covered, 0);
    profile->uninstrumented_max_s = fmax(process->wall_s - least_covered, 0);
    profile->overhead_s = calls * pair_s + spool_seconds(spool, spool->header.slow_ticks);
    double busiest_part = calls > 0 ? most_calls / calls : 1;
    if (process->wall_s > 0)
        profile->overhead_share = fmin(profile->overhead_s * busiest_part / process->wall_s, 1);
    return true;
}
