#include "analysis/compare/diff.h"

#include "format/fact_keys.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#define LEAST_SECONDS 0.001
/* One run cannot tell less from a single time slice given to another process. */
#define LEAST_SECONDS_OF_ONE_RUN 0.005
/* A smaller change is not listed, unless it is past the limit. */
#define SAME_SHARE 0.02
/* Noise is judged against this where there is no limit. */
#define USUAL_LIMIT 0.1
/* A row is too noisy if its noise could hide a change of this much beyond the limit. */
#define HIDDEN_SHARE 0.2
/* Of the limit. */
#define NOTABLE_NOISE 0.75
#define DISTURBING_WAIT_SHARE 0.02
/* A CPU that is slower by more than this is no longer the same machine. */
#define MOST_CLOCK_SLOWDOWN 1.15

struct pair {
    double old_s, new_s, noise_s;
};

bool diff_pattern_matches(const char *pattern, const char *name) {
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}

/* Errors that every run of a set can share, so that their spread does not show them. */
static double doubt_in_net_time(const struct diff *diff, const struct row *named, double seconds) {
    double old = diff->old_conditions.wait_share;
    double current = diff->current_conditions.wait_share;
    /* A wait costs more than its length: caches go cold, and other threads spin until it is over.
     */
    double doubt_s = seconds * (diff->current_conditions.is_parallel
                                    ? fmax(old, current) + 2 * fabs(current - old)
                                    : 0.25 * fabs(current - old));
    if (!named)
        return doubt_s;
    /* Waits come a slice at a time, and need not fall evenly on a row that is part of the run. */
    double rest = 1 - fmin(seconds / diff->wall.current.seconds, 1);
    return doubt_s + fmax(old, current) * rest * (4 * TIME_SLICE_S + sqrt(seconds * TIME_SLICE_S));
}

static struct pair pair_of(const struct diff *diff, const struct row *named, enum basis basis,
                           double *scratch) {
    struct estimate old = estimate_of(diff->old, named, basis, scratch);
    struct estimate current = estimate_of(diff->current, named, basis, scratch);
    struct pair pair = {old.seconds, current.seconds, fmax(old.noise_s, current.noise_s)};
    if (basis == BASIS_LESS_CPU_WAIT)
        pair.noise_s += doubt_in_net_time(diff, named, fmax(pair.old_s, pair.new_s));
    return pair;
}

static bool has_same_shape(const struct diff *diff) {
    return diff->old_conditions.ranks == diff->current_conditions.ranks &&
           diff->old_conditions.threads == diff->current_conditions.threads;
}

/* A program may have measured these in any way, and a GPU does not wait for a CPU. */
static bool is_cpu_time(const struct row *named) {
    return !named || (named->kind != KIND_ADDED_TIME && named->kind != KIND_GPU_KERNEL &&
                      named->kind != KIND_GPU_COPY);
}

static double limit_of(const struct diff *diff) {
    return isfinite(diff->rules.fail_percent) ? diff->rules.fail_percent / 100 : USUAL_LIMIT;
}

static double least_growth_of(const struct diff *diff, const struct change *change) {
    return change->is_named ? fmin(LEAST_SECONDS, diff->least_growth_s) : diff->least_growth_s;
}

/* The growth that the machine does not account for. */
static double excess_of(const struct diff *diff, const struct change *change, struct pair pair) {
    return pair.new_s / (is_cpu_time(change->named) ? diff->clock_slowdown : 1) - pair.old_s;
}

static bool is_past_limit(const struct diff *diff, const struct change *change, struct pair pair) {
    double excess = excess_of(diff, change, pair);
    /* Exactly the limit passes, whatever rounding makes of it. */
    return excess > limit_of(diff) * fabs(pair.old_s) * (1 + 1e-9) && excess > pair.noise_s &&
           excess >= least_growth_of(diff, change);
}

static void set_figures(struct change *change, enum basis basis, struct pair pair) {
    change->basis = basis;
    change->old.seconds = pair.old_s;
    change->current.seconds = pair.new_s;
    change->noise_s = pair.noise_s;
}

/* For a row that is not past the limit by its time, which may be for noise alone. */
static bool measure_despite_noise(const struct diff *diff, struct change *change, struct pair time,
                                  double *scratch) {
    bool has_grown = time.new_s > (1 + limit_of(diff)) * time.old_s;
    if (diff->was_disturbed) {
        struct pair net = pair_of(diff, change->named, BASIS_LESS_CPU_WAIT, scratch);
        set_figures(change, BASIS_LESS_CPU_WAIT, net);
        if (has_grown && is_past_limit(diff, change, net))
            return true;
    } else if (time.noise_s <= NOTABLE_NOISE * limit_of(diff) * time.old_s) {
        return false;
    }
    struct pair calls = pair_of(diff, change->named, BASIS_FASTEST_CALL, scratch);
    if (!has_same_shape(diff) || isnan(calls.new_s - calls.old_s))
        return false;
    bool is_past = is_past_limit(diff, change, calls);
    /* The fastest call does not clear a row whose growth no wait explains: others may be slower. */
    if (is_past || diff->was_disturbed || !has_grown)
        set_figures(change, BASIS_FASTEST_CALL, calls);
    return is_past;
}

/* Noise only adds time, so no noise on the new side can fake a gain over a quiet old one.
 * Not so in MPI, where a rank that is delayed waits less. */
static bool measure_gain(const struct diff *diff, struct change *change, double *scratch) {
    double noise_s = estimate_of(diff->old, change->named, change->basis, scratch).noise_s;
    if (diff->old_conditions.wait_share > DISTURBING_WAIT_SHARE ||
        change_growth(change) >= -fmax(noise_s, SAME_SHARE * change->old.seconds))
        return false;
    change->noise_s = noise_s;
    return true;
}

/* Sets the change's figures, by the basis that noise harms least. True if it is past the limit. */
static bool measure(const struct diff *diff, struct change *change, double *scratch) {
    const struct row *named = change->named;
    bool is_mpi = named && named->kind == KIND_MPI;
    enum basis basis =
        is_mpi && diff->current_conditions.ranks > 1 ? BASIS_QUICKEST_RANK : BASIS_TIME;
    struct pair time = pair_of(diff, named, basis, scratch);
    set_figures(change, basis, time);
    double delay_s =
        is_cpu_time(named) && has_same_shape(diff) ? diff->current_conditions.delay_s : 0;
    if (is_past_limit(diff, change, (struct pair){time.old_s, time.new_s - delay_s, time.noise_s}))
        return true;
    if (isnan(time.new_s - time.old_s) || (!is_mpi && measure_gain(diff, change, scratch)) ||
        !is_cpu_time(named))
        return false;
    if (!is_mpi)
        return measure_despite_noise(diff, change, time, scratch);
    /* A rank that waits for a CPU keeps even the quickest one waiting. */
    change->noise_s += diff->was_disturbed ? fmin(delay_s, time.new_s) : 0;
    return false;
}

static bool is_too_noisy(const struct diff *diff, const struct change *change) {
    struct pair pair = {change->old.seconds, change->current.seconds, change->noise_s};
    double excess = excess_of(diff, change, pair);
    double least_s = least_growth_of(diff, change);
    return (excess > limit_of(diff) * fabs(pair.old_s) * (1 + 1e-9) && excess >= least_s) ||
           (pair.noise_s > 0 &&
            excess + pair.noise_s >
                fmax((limit_of(diff) + HIDDEN_SHARE) * fabs(pair.old_s), least_s));
}

static enum change_trend trend_of(const struct diff *diff, const struct change *change,
                                  bool is_past) {
    double share = change->named && !change->is_named ? diff->rules.least_percent / 100 : 0;
    double least_s = diff->rules.least_percent > 0 ? LEAST_SECONDS : 0;
    double growth = change_growth(change);
    if (is_past)
        return TREND_SLOWER;
    if (!(change->old.seconds >= fmax(share * diff->wall.old.seconds, least_s)) &&
        !(change->current.seconds >= fmax(share * diff->wall.current.seconds, least_s)))
        return TREND_IGNORED;
    if (isnan(growth))
        return isnan(change->old.seconds) ? TREND_NEW : TREND_VANISHED;
    if (is_too_noisy(diff, change))
        return TREND_TOO_NOISY;
    if (fabs(growth) < least_s ||
        fabs(growth) <= fmax(SAME_SHARE * fabs(change->old.seconds), change->noise_s))
        return TREND_SAME;
    return growth > 0 ? TREND_SLOWER : TREND_FASTER;
}

static void describe_side(struct change_side *side, const struct run_set *set,
                          const struct row *named) {
    const struct profile *run = run_set_fastest(set);
    const struct row *row = named ? profile_row_like(run, named) : NULL;
    side->calls = row ? (double)row->calls / run->rank_count : 0;
    side->is_unfinished = row ? row->unfinished : !run->complete;
}

static struct change change_of(const struct diff *diff, const struct row *named, double *scratch) {
    struct change change = {.named = named, .is_named = !named && diff->rules.only_wall};
    for (char *const *pattern = diff->rules.patterns; named && *pattern; pattern++)
        change.is_named |= diff_pattern_matches(*pattern, named->name);
    change.is_gated = isfinite(diff->rules.fail_percent) &&
                      (change.is_named || (!diff->rules.only_wall && !*diff->rules.patterns));
    describe_side(&change.old, diff->old, named);
    describe_side(&change.current, diff->current, named);
    bool is_past = measure(diff, &change, scratch);
    change.fails = is_past && change.is_gated;
    change.trend = trend_of(diff, &change, is_past);
    return change;
}

static bool find_causes(struct diff *diff) {
    struct excess *excesses = calloc(diff->changes.count + 1, sizeof *excesses);
    for (size_t at = 0; excesses && at < diff->changes.count; at++) {
        const struct change *change = &diff->changes.items[at];
        if (change->trend == TREND_SLOWER || change->trend == TREND_NEW)
            excesses[at] = (struct excess){change->current.seconds - fmax(change->old.seconds, 0),
                                           change->current.seconds, 0};
    }
    bool sound =
        excesses && timed_rows_find_causes(&diff->rows, run_set_fastest(diff->current), excesses);
    for (size_t at = 0; sound && at < diff->changes.count; at++) {
        struct change *change = &diff->changes.items[at];
        change->own_s = excesses[at].own_s;
        if (change->trend == TREND_SLOWER && change->own_s < change_growth(change) / 3)
            change->trend = TREND_SLOWER_THROUGH;
    }
    free(excesses);
    return sound;
}

static double weight_of(const struct change *change) {
    if (change->trend == TREND_SLOWER)
        return change->own_s;
    if (change->trend == TREND_SLOWER_THROUGH)
        return -change->current.seconds; /* from the cause outwards */
    return fabs(fmax(change->current.seconds, 0) - fmax(change->old.seconds, 0));
}

static int by_trend(const void *left, const void *right) {
    const struct change *a = left;
    const struct change *b = right;
    if (a->trend != b->trend)
        return a->trend < b->trend ? -1 : 1;
    if (a->fails != b->fails)
        return a->fails ? -1 : 1;
    if (weight_of(a) != weight_of(b))
        return weight_of(a) > weight_of(b) ? -1 : 1;
    return a->named < b->named ? -1 : 1;
}

static bool add_fact(struct diff *diff, const char *name, const char *old, const char *current) {
    if (old && current && strcmp(old, current) == 0)
        return true;
    return VECTOR_APPEND(diff->facts, (struct changed_fact){name, old, current});
}

static bool add_count(struct diff *diff, const char *name, int32_t old, int32_t current) {
    const char *texts[] = {profile_text(&diff->rows.names, display_format("%d", old).text),
                           profile_text(&diff->rows.names, display_format("%d", current).text)};
    return texts[0] && texts[1] && add_fact(diff, name, texts[0], texts[1]);
}

static bool find_facts(struct diff *diff) {
    const struct profile *old = diff->old->runs.items;
    const struct profile *current = diff->current->runs.items;
    bool sound =
        add_count(diff, "ranks", diff->old_conditions.ranks, diff->current_conditions.ranks) &&
        add_count(diff, "threads", diff->old_conditions.threads, diff->current_conditions.threads);
    VECTOR_EACH (row, old->tables[PROFILE_METADATA].list)
        sound = sound && add_fact(diff, row->name, row->value, run_metadata(current, row->name));
    VECTOR_EACH (row, current->tables[PROFILE_METADATA].list)
        sound =
            sound && (run_metadata(old, row->name) || add_fact(diff, row->name, NULL, row->value));
    return sound;
}

static void find_conditions(struct diff *diff) {
    struct conditions old = diff->old_conditions = conditions_of(diff->old);
    struct conditions current = diff->current_conditions = conditions_of(diff->current);
    /* With more threads or ranks, a program may be its own noisy neighbour. */
    diff->was_disturbed =
        has_same_shape(diff) && fmax(old.wait_share, current.wait_share) > DISTURBING_WAIT_SHARE;
    const char *old_model = run_metadata(diff->old->runs.items, FACT_CPU_MODEL);
    const char *model = run_metadata(diff->current->runs.items, FACT_CPU_MODEL);
    bool is_comparable = has_same_shape(diff) && old.cpu_speed > 0 && current.cpu_speed > 0 &&
                         strcmp(old_model ? old_model : "", model ? model : "") == 0;
    diff->clock_slowdown =
        is_comparable ? fmin(fmax(old.cpu_speed / current.cpu_speed, 1), MOST_CLOCK_SLOWDOWN) : 1;
    const struct profile *fastest = run_set_fastest(diff->old);
    bool has_one_run = diff->old->runs.count == 1 || diff->current->runs.count == 1;
    /* Starting MPI can be most of a short run. */
    double mpi_run_s = mpi_efficiency(&fastest->mpi).run_s;
    double work_s = (mpi_run_s > 0 ? mpi_run_s : fastest->wall_s) * (1 - run_wait_share(fastest));
    if (diff->rules.least_percent > 0)
        diff->least_growth_s = fmax(diff->rules.least_percent / 100 * work_s,
                                    has_one_run ? LEAST_SECONDS_OF_ONE_RUN : LEAST_SECONDS);
}

bool diff_find(struct diff *diff) {
    find_conditions(diff);
    double *scratch = calloc(diff->old->runs.count + diff->current->runs.count, sizeof *scratch);
    bool sound = scratch && timed_rows_add(&diff->rows, diff->old) &&
                 timed_rows_add(&diff->rows, diff->current) &&
                 VECTOR_EXTEND(diff->changes, timed_rows_of(&diff->rows)->list.count);
    if (sound)
        diff->wall = change_of(diff, NULL, scratch);
    for (size_t at = 0; sound && at < diff->changes.count; at++)
        diff->changes.items[at] =
            change_of(diff, &timed_rows_of(&diff->rows)->list.items[at], scratch);
    free(scratch);
    if (!sound || !find_causes(diff) || !find_facts(diff) ||
        !function_changes_find(&diff->functions, diff->old, diff->current))
        return false;
    if (diff->changes.count)
        qsort(diff->changes.items, diff->changes.count, sizeof *diff->changes.items, by_trend);
    VECTOR_EACH (change, diff->changes)
        diff->counts[change->trend]++;
    return true;
}

void diff_free(struct diff *diff) {
    VECTOR_FREE(diff->changes);
    VECTOR_FREE(diff->facts);
    function_changes_free(&diff->functions);
    profile_free(&diff->rows.names);
}
