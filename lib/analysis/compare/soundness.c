#include "analysis/compare/soundness.h"

#include "format/gpu_names.h"

#include <math.h>
#include <string.h>

const char *run_shortfall(const struct profile *run) {
    VECTOR_EACH (process, run->processes) {
        if (process->dropped_events)
            return "dropped events";
        if (process->folded)
            return "went past a limit on names or nesting";
        if (!process->complete || process->damaged || process->stalled)
            return "is unfinished or incomplete";
    }
    if (rows_find(&run->tables[PROFILE_GPU_LOSSES], profile_find_text(run, GPU_DROPPED_RECORDS),
                  KIND_COUNTER, NO_ROW))
        return "lost GPU records";
    return run->complete && !run->missing_ranks ? NULL : "is unfinished or incomplete";
}

static double sum_of_rows(const struct profile *run) {
    double sum = run->summed_wall_s;
    for (enum profile_table table = 0; table < PROFILE_TABLES; table++)
        VECTOR_EACH (row, run->tables[table].list)
            sum += isfinite(row->total) ? fabs(row->total) : 0;
    return sum;
}

/* An id alone is no proof: LAPSE_RUN can give any run any id. */
bool runs_are_one(const struct profile *a, const struct profile *b) {
    const struct process *first = a->processes.items;
    const struct process *second = b->processes.items;
    if (strcmp(first->identity.run, second->identity.run) != 0 ||
        first->identity.ranks != second->identity.ranks)
        return false;
    bool is_one_start = false;
    VECTOR_EACH (process, a->processes)
        is_one_start |= process->start_unix_ns == second->start_unix_ns;
    VECTOR_EACH (process, b->processes)
        is_one_start |= process->start_unix_ns == first->start_unix_ns;
    /* A saved report is rounded to the nanosecond. */
    return is_one_start && (a->processes.count != b->processes.count ||
                            fabs(sum_of_rows(a) - sum_of_rows(b)) <= 1e-6 * sum_of_rows(a) + 1e-7);
}
