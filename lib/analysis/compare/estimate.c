#include "analysis/compare/estimate.h"

#include "analysis/compare/conditions.h"
#include "analysis/compare/timed_rows.h"
#include "support/numbers.h"

#include <math.h>

/* The noise is this many times the gap between runs. On simulated and real noise, less gave false
 * alarms and more missed regressions. */
#define NOISE_PER_GAP 1.5

enum {
    LEAST_CALLS = 5
};

const char *basis_word(enum basis basis) {
    static const char *const words[BASES] = {"time", "fastest_call", "less_cpu_wait",
                                             "quickest_rank"};
    return words[basis];
}

/* NAN unless the calls are many and much alike, and the fastest has escaped the neighbours: it is
 * well within a time slice, or is seen to have had no share of the wait. */
static double time_at_fastest(const struct profile *run, const struct row *row) {
    double parts = fmax(row->ranks.count, 1);
    double seconds = row->min * (double)row_intervals(row);
    double net_s = row->total * (1 - run_wait_share(run));
    bool stands_for_all = (double)row_intervals(row) >= LEAST_CALLS * parts &&
                          seconds > 0.5 * net_s &&
                          (row->min < TIME_SLICE_S / 2 || seconds <= 1.05 * net_s);
    /* Several threads' calls are side by side. */
    return stands_for_all ? seconds / parts / fmax(row->threads.count, 1) : NAN;
}

static double figure_of(const struct profile *run, const struct row *row, enum basis basis) {
    double seconds = !row ? run->wall_s : row->ranks.count ? row->ranks.max : row_elapsed(row);
    if (basis == BASIS_FASTEST_CALL)
        return row ? time_at_fastest(run, row) : NAN;
    if (basis == BASIS_QUICKEST_RANK && row && row->ranks.count)
        return fmin(row->ranks.min, seconds);
    return basis == BASIS_LESS_CPU_WAIT ? seconds * (1 - run_wait_share(run)) : seconds;
}

struct estimate estimate_of(const struct run_set *set, const struct row *named, enum basis basis,
                            double *scratch) {
    size_t count = 0;
    size_t unsuited = 0;
    bool has_whole_run = run_set_fastest(set)->complete;
    VECTOR_EACH (run, set->runs) {
        const struct row *row = named ? profile_row_like(run, named) : NULL;
        /* A run that was cut short would be the fastest. */
        if ((named && !row) || (has_whole_run && !run->complete))
            continue;
        double figure = figure_of(run, row, basis);
        if (isfinite(figure))
            scratch[count++] = figure;
        else
            unsuited++;
    }
    if (count <= unsuited)
        return (struct estimate){NAN, 0};
    double median = sort_for_median(scratch, count);
    /* Noise only adds time, so the least is the truest. The wait's share errs both ways. */
    if (basis == BASIS_LESS_CPU_WAIT)
        return (struct estimate){
            median, NOISE_PER_GAP * (scratch[count - 1 - count / 4] - scratch[count / 4]) / 2};
    size_t runner_up = count >= 5 ? 2 : count > 1;
    return (struct estimate){scratch[0], NOISE_PER_GAP * (scratch[runner_up] - scratch[0])};
}
