#include "analysis/profile/profile_merge.h"

#include <math.h>

struct merge {
    struct profile *into;
    const struct profile *from;
    bool is_new_rank;
};

static bool add_details(const struct merge *merge, struct row *row, const struct row *from) {
    if (from->value) {
        const char *value = profile_text(merge->into, from->value);
        if (!value)
            return false;
        row->differs |= from->differs || (row->value && row->value != value);
        row->value = row->value ? row->value : value;
    }
    VECTOR_EACH (bin, from->bins)
        if (!row_add_bin(row, (double)bin->nanoseconds, bin->count))
            return false;
    if (merge->is_new_rank) {
        spread_add(&row->ranks, merge->from->processes.items->identity.rank, from->total);
    } else {
        uint32_t first = (uint32_t)merge->into->threads.count;
        VECTOR_EACH (part, from->threads)
            if (!row_add_thread(
                    row, (struct thread_part){first + part->thread, part->calls, part->total}))
                return false;
    }
    return !from->laps || row_add_laps(row, from->laps);
}

static bool add_table(const struct merge *merge, enum profile_table table) {
    const struct rows *from = &merge->from->tables[table];
    struct rows *rows = &merge->into->tables[table];
    uint32_t *places = calloc(from->list.count + 1, sizeof *places);
    bool sound = places;
    for (size_t at = 0; sound && at < from->list.count; at++) {
        const struct row *added = &from->list.items[at];
        struct row *row = rows_get(rows, profile_text(merge->into, added->name), added->kind,
                                   added->parent == NO_ROW ? NO_ROW : places[added->parent]);
        sound = row && add_details(merge, row, added);
        if (!sound)
            break;
        places[at] = (uint32_t)(row - rows->list.items);
        /* The processes of a rank need not have lived at one time. */
        if (table == PROFILE_MEMORY && !merge->is_new_rank)
            row->total = fmax(row->total, added->total);
        else
            row_add_figures(row, added);
    }
    free(places);
    return sound;
}

static bool add_thread(struct profile *into, const struct profile_thread *from) {
    struct profile_thread *thread = VECTOR_PUSH(into->threads);
    if (!thread)
        return false;
    *thread = (struct profile_thread){
        profile_text(into, from->name), from->id, from->tid, from->pid, from->rank, {0}};
    VECTOR_EACH (open, from->open) {
        struct open_span *span = VECTOR_PUSH(thread->open);
        if (!span)
            return false;
        *span = *open;
        if (!(span->name = profile_text(into, open->name)))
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
 */
static void add_process_times(struct profile *into, const struct profile *from) {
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
}

static bool add(const struct merge *merge) {
    struct profile *into = merge->into;
    const struct profile *from = merge->from;
    into->complete = from->complete && (into->complete || !into->processes.count);
    into->rank_count += merge->is_new_rank || !into->processes.count;
    double overhead_s =
        into->overhead_share * into->summed_wall_s + from->overhead_share * from->summed_wall_s;
    if (merge->is_new_rank || !into->processes.count)
        add_rank_times(into, from);
    else
        add_process_times(into, from);
    into->overhead_s += from->overhead_s;
    if (into->summed_wall_s > 0)
        into->overhead_share = fmin(overhead_s / into->summed_wall_s, 1);
    for (enum profile_table table = 0; table < PROFILE_TABLES; table++)
        if (!add_table(merge, table))
            return false;
    VECTOR_EACH (thread, from->threads)
        if ((!merge->is_new_rank || thread->open.count) && !add_thread(into, thread))
            return false;
    VECTOR_EACH (process, from->processes) {
        struct process *added = VECTOR_PUSH(into->processes);
        if (!added)
            return false;
        *added = *process;
    }
    return true;
}

bool profile_add_process(struct profile *into, const struct profile *process) {
    return add(&(struct merge){into, process, false});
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
    for (enum profile_table table = PROFILE_GPU_SECTIONS; table <= PROFILE_METADATA; table++)
        if (!add_table(&(struct merge){into, gpu, false}, table))
            return false;
    return true;
}

bool profile_add_rank(struct profile *into, const struct profile *rank) {
    return add(&(struct merge){into, rank, true});
}
