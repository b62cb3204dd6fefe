#include "analysis/profile/profile_merge.h"

#include "analysis/profile/profile_schema.h"

#include <math.h>

struct merge {
    struct profile *into;
    const struct profile *from;
    bool is_new_rank;
    double shared_s; /* for how long `from` ran beside the earlier processes of its rank */
};

static bool add_row(const struct merge *merge, struct row *row, const struct row *from) {
    if (from->value) {
        const char *value = profile_text(merge->into, from->value);
        if (!value)
            return false;
        if (row->value && row->value != value && !row_add_count(row, "differs", 1))
            return false;
        row->value = row->value ? row->value : value;
    }
    if (merge->is_new_rank) {
        spread_add(&row->ranks, merge->from->processes.items->identity.rank, row_elapsed(from));
    } else {
        double overlap = fmin(merge->shared_s, fmin(row_elapsed(row), row_elapsed(from)));
        if (from->threads.count && overlap > 0 && !row_add_metric(row, "overlap_s", overlap))
            return false;
        uint32_t first = (uint32_t)merge->into->threads.count;
        VECTOR_EACH (part, from->threads)
            if (!row_add_thread(
                    row, (struct thread_part){first + part->thread, part->calls, part->total}))
                return false;
    }
    return row_add(row, from);
}

/* The processes of a rank need not have lived at one time, so a space's peak is the highest of
 * theirs, with that process's labels. Clears the row if `added` is to take its place. */
static bool is_at_peak(struct rows *memory, struct row *row, const struct row *added,
                       const struct rows *from) {
    if (added->parent != NO_ROW)
        return from->list.items[added->parent].total >= memory->list.items[row->parent].total;
    if (added->total < row->total)
        return false;
    VECTOR_EACH (other, memory->list)
        if (other == row || other->parent == (uint32_t)(row - memory->list.items))
            other->total = 0;
    return true;
}

/* Sets `places[table]` to where each row went. The caller frees it. */
static bool add_table(const struct merge *merge, enum profile_table table, uint32_t **places) {
    const struct rows *from = &merge->from->tables[table];
    struct rows *rows = &merge->into->tables[table];
    if (from->list.count && !(places[table] = calloc(from->list.count, sizeof **places)))
        return false;
    const uint32_t *parents = places[table_schemas[table].has_nodes ? PROFILE_NODES : table];
    for (size_t at = 0; at < from->list.count; at++) {
        const struct row *added = &from->list.items[at];
        struct row *row =
            rows_get(rows, profile_text(merge->into, added->name), added->kind,
                     added->parent == NO_ROW || !parents ? NO_ROW : parents[added->parent]);
        if (!row)
            return false;
        places[table][at] = (uint32_t)(row - rows->list.items);
        if (table == PROFILE_MEMORY && !merge->is_new_rank && !is_at_peak(rows, row, added, from))
            continue;
        if (!add_row(merge, row, added))
            return false;
    }
    return true;
}

static bool add_series(const struct merge *merge, const uint32_t *nodes) {
    VECTOR_EACH (series, merge->from->series)
        if (!series_join(&merge->into->series, series, profile_text(merge->into, series->name),
                         series->node == NO_ROW || !nodes ? NO_ROW : nodes[series->node],
                         merge->is_new_rank ? SERIES_OF_NEW_RANK : SERIES_OF_NEW_PROCESS))
            return false;
    VECTOR_EACH (latest, merge->from->latest)
        if (!latest_join(&merge->into->latest, latest, profile_text(merge->into, latest->name)))
            return false;
    return true;
}

static bool add_tables(const struct merge *merge, enum profile_table first) {
    uint32_t *places[PROFILE_TABLES] = {0};
    bool sound = true;
    for (enum profile_table table = first; sound && table < PROFILE_TABLES; table++)
        sound = add_table(merge, table, places);
    sound = sound && add_series(merge, places[PROFILE_NODES]);
    for (size_t table = 0; table < PROFILE_TABLES; table++)
        free(places[table]);
    return sound;
}

static bool add_thread(struct profile *into, const struct profile_thread *from) {
    struct profile_thread *thread = VECTOR_PUSH(into->threads);
    if (!thread)
        return false;
    *thread = (struct profile_thread){
        profile_text(into, from->name), from->id, from->tid, from->pid, from->rank, {0}};
    VECTOR_EACH (open, from->open) {
        struct open_span span = *open;
        if (!(span.name = profile_text(into, open->name)) || !VECTOR_APPEND(thread->open, span))
            return false;
    }
    return thread->name;
}

static void add_rank_times(struct profile *into, const struct profile *from) {
    into->wall_s = fmax(into->wall_s, from->wall_s);
    into->summed_wall_s += from->summed_wall_s;
    into->uninstrumented_min_s += from->uninstrumented_min_s;
    into->uninstrumented_max_s += from->uninstrumented_max_s;
}

static int64_t end_of(const struct profile *profile) {
    return profile->end_unix_ns ? profile->end_unix_ns : profile->processes.items->end_unix_ns;
}

/* The processes of a rank may run in turn or side by side, and share its wall time as threads do.
 * Returns the time for which they ran side by side. */
static double add_process_times(struct profile *into, const struct profile *from) {
    int64_t ends[] = {end_of(into), end_of(from)};
    double later_s = ends[0] && ends[1] ? (double)(ends[1] - ends[0]) * 1e-9 : 0;
    double wall_s = fmax(later_s, 0) - fmin(-into->wall_s, later_s - from->wall_s);
    double overlap_s = fmax(into->wall_s + from->wall_s - wall_s, 0);
    double covered_s[] = {into->wall_s - into->uninstrumented_max_s,
                          from->wall_s - from->uninstrumented_max_s};
    double least_s =
        fmax(fmax(covered_s[0], covered_s[1]), covered_s[0] + covered_s[1] - overlap_s);
    double most_s =
        into->wall_s - into->uninstrumented_min_s + from->wall_s - from->uninstrumented_min_s;
    into->uninstrumented_min_s = fmax(wall_s - most_s, 0);
    into->uninstrumented_max_s = fmax(wall_s - least_s, 0);
    into->wall_s = into->summed_wall_s = wall_s;
    into->end_unix_ns = ends[ends[1] > ends[0]];
    return overlap_s;
}

static bool add(struct merge *merge) {
    struct profile *into = merge->into;
    const struct profile *from = merge->from;
    into->complete = from->complete && (into->complete || !into->processes.count);
    into->rank_count += merge->is_new_rank || !into->processes.count;
    double overhead_s =
        into->overhead_share * into->summed_wall_s + from->overhead_share * from->summed_wall_s;
    if (merge->is_new_rank || !into->processes.count)
        add_rank_times(into, from);
    else
        merge->shared_s = add_process_times(into, from);
    into->overhead_s += from->overhead_s;
    if (into->summed_wall_s > 0)
        into->overhead_share = fmin(overhead_s / into->summed_wall_s, 1);
    if (!add_tables(merge, 0))
        return false;
    VECTOR_EACH (thread, from->threads)
        if ((!merge->is_new_rank || thread->open.count) && !add_thread(into, thread))
            return false;
    VECTOR_EACH (process, from->processes)
        if (!VECTOR_APPEND(into->processes, *process))
            return false;
    VECTOR_EACH (snapshot, from->snapshots) {
        if (!VECTOR_APPEND(into->snapshots, *snapshot))
            return false;
        (*snapshot)->references++;
    }
    return mpi_figures_add(&into->mpi, &from->mpi);
}

bool profile_add_process(struct profile *into, const struct profile *process) {
    return add(&(struct merge){into, process, false, 0});
}

bool profile_add_gpu(struct profile *into, const struct profile *gpu) {
    into->complete &= gpu->complete;
    struct process *process = into->processes.items;
    process->damaged |= gpu->processes.items->damaged;
    process->stalled |= gpu->processes.items->stalled;
    process->dropped_events += gpu->processes.items->dropped_events;
    /* A kill can fall between the two tools' ends. */
    if (process->complete && !gpu->processes.items->complete) {
        process->complete = false;
        process->liveness = gpu->processes.items->liveness;
    }
    return add_tables(&(struct merge){into, gpu, false, 0}, PROFILE_GPU_SECTIONS);
}

bool profile_add_rank(struct profile *into, const struct profile *rank) {
    return add(&(struct merge){into, rank, true, 0});
}
