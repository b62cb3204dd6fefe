#include "analysis/compare/gate.h"

#include "format/gpu_names.h"
#include "support/compiler.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

/* Rows with this much of the time can vouch for a wall time that is too noisy itself. */
#define VOUCHING_SHARE 0.8
#define VOUCHING_SHARE_IF_BUSY 0.5

static const char *run_shortfall(const struct profile *run) {
    VECTOR_EACH (process, run->processes) {
        if (process->dropped_events)
            return "dropped events";
        if (process->folded)
            return "went past a limit on names or nesting";
        if (!process->complete || process->damaged || process->stalled)
            return "is unfinished or incomplete";
    }
    if (profile_find_row(run, PROFILE_GPU_LOSSES, GPU_DROPPED_RECORDS, KIND_COUNTER))
        return "lost GPU records";
    return run->complete && !run->missing_ranks ? NULL : "is unfinished or incomplete";
}

const char *run_set_shortfall(const struct run_set *set) {
    VECTOR_EACH (run, set->runs)
        if (run_shortfall(run))
            return run_shortfall(run);
    if (set->has_unreadable)
        return "is unfinished or incomplete, as a file cannot be read";
    return set->runs.count < set->size ? "is a set that lacks some of its runs" : NULL;
}

static double sum_of_rows(const struct profile *run) {
    double sum = run->summed_wall_s;
    for (enum profile_table table = 0; table < PROFILE_TABLES; table++)
        VECTOR_EACH (row, run->tables[table].list)
            sum += isfinite(row->total) ? fabs(row->total) : 0;
    return sum;
}

/* An id alone is no proof: LAPSE_RUN can give any run any id. */
static bool runs_are_one(const struct profile *a, const struct profile *b) {
    const struct process *first = a->processes.items;
    const struct process *second = b->processes.items;
    if (!first || !second || strcmp(first->identity.run, second->identity.run) != 0 ||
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

static bool sets_share_a_run(const struct diff *diff) {
    VECTOR_EACH (old, diff->old->runs)
        VECTOR_EACH (current, diff->current->runs)
            if (runs_are_one(old, current))
                return true;
    return false;
}

/* MPI's calls and the sampled functions are there also when the program's own annotations have been
 * compiled out. */
static bool has_rows_in_common(const struct diff *diff) {
    bool shares_others = diff->functions.list.count;
    bool had_own_rows = false;
    VECTOR_EACH (change, diff->changes) {
        bool is_shared = !isnan(change_growth(change));
        if (is_shared && change->named->kind != KIND_MPI)
            return true;
        shares_others |= is_shared;
        had_own_rows |= change->named->kind != KIND_MPI && !isnan(change->old.seconds);
    }
    return shares_others && !had_own_rows;
}

/* One that matches no row that both sides have, or a row that has vanished. */
static const char *unmet_pattern(const struct diff *diff) {
    for (char *const *pattern = diff->rules.patterns; *pattern; pattern++) {
        bool is_met = false;
        VECTOR_EACH (change, diff->changes) {
            if (!change->is_named || !diff_pattern_matches(*pattern, change->named->name))
                continue;
            if (change->trend == TREND_VANISHED)
                return *pattern;
            is_met |= !isnan(change_growth(change));
        }
        if (!is_met)
            return *pattern;
    }
    return NULL;
}

/* On a busy machine, time in MPI is mostly the wait for a rank that has no CPU. It is left out, as
 * long as there are no more calls than before. */
static bool rows_vouch_for_wall(const struct diff *diff) {
    const struct profile *run = run_set_fastest(diff->current);
    double clear_s = 0;
    double all_s = run->summed_wall_s;
    VECTOR_EACH (change, diff->changes) {
        const struct row *row = profile_row_like(run, change->named);
        if (row && row->kind == KIND_MPI && diff->was_disturbed &&
            change->current.calls <= change->old.calls)
            all_s -= row_elapsed_self(row);
        else if (row && change->trend != TREND_TOO_NOISY && !isnan(change->old.seconds))
            clear_s += row_elapsed_self(row);
    }
    return !diff->wall.is_named && clear_s > 0 &&
           clear_s >= (diff->was_disturbed ? VOUCHING_SHARE_IF_BUSY : VOUCHING_SHARE) * all_s;
}

PRINTF_LIKE(2, 3) static struct gate verdict(enum gate_outcome outcome, const char *format, ...) {
    struct gate gate = {.outcome = outcome};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(gate.text, sizeof gate.text, format, arguments);
    va_end(arguments);
    return gate;
}

static struct gate judge_noise(const struct diff *diff) {
    size_t noisy_rows = 0;
    bool is_wall_noisy = diff->wall.is_gated && diff->wall.trend == TREND_TOO_NOISY;
    bool is_open = is_wall_noisy && !rows_vouch_for_wall(diff);
    VECTOR_EACH (change, diff->changes) {
        noisy_rows += change->is_gated && change->trend == TREND_TOO_NOISY;
        is_open |= change->is_named && change->trend == TREND_TOO_NOISY;
    }
    if (is_open)
        return verdict(GATE_TOO_NOISY,
                       "the noise is too large to tell whether a time grew by more than %g%%. Make "
                       "more or longer runs with `lapse run --repeat`, or use a quieter machine",
                       diff->rules.fail_percent);
    bool is_limited = diff->rules.only_wall || *diff->rules.patterns;
    struct cell least = {""};
    struct cell rest = {""};
    if (!is_limited && diff->least_growth_s > 0)
        least = display_format(" and %s", display_seconds(diff->least_growth_s).text);
    if (noisy_rows || is_wall_noisy)
        rest = display_format(
            " The noise is too large to tell in %s%s%s.", is_wall_noisy ? "the wall time" : "",
            is_wall_noisy && noisy_rows ? " and " : "",
            noisy_rows ? display_format("%zu row%s", noisy_rows, display_plural(noisy_rows)).text
                       : "");
    return verdict(GATE_PASSED, "Passed: no time%s %s by more than %g%%%s.%s",
                   is_limited ? " that was named" : "",
                   *rest.text ? "is seen to have grown" : "grew", diff->rules.fail_percent,
                   least.text, rest.text);
}

struct gate gate_judge(const struct diff *diff) {
    if (!isfinite(diff->rules.fail_percent))
        return (struct gate){GATE_NONE, ""};
    bool fails = diff->wall.fails;
    VECTOR_EACH (change, diff->changes)
        fails |= change->fails;
    const char *old_lack = run_set_shortfall(diff->old);
    const char *lack = old_lack ? old_lack : run_set_shortfall(diff->current);
    bool is_same = sets_share_a_run(diff);
    /* What a new run lacks can only have made it look faster. */
    if (fails && !old_lack && !is_same)
        return verdict(GATE_FAILED, "Failed: the times marked FAIL grew by more than %g%%.",
                       diff->rules.fail_percent);
    if (lack)
        return verdict(GATE_CANNOT_JUDGE,
                       "the %s run %s, so --fail-above cannot judge. `lapse report` says what it "
                       "lacks",
                       old_lack ? "old" : "new", lack);
    if (is_same)
        return verdict(GATE_CANNOT_JUDGE, "OLD and NEW are the same run, so --fail-above cannot "
                                          "judge. Did the new one run?");
    const char *unmet = unmet_pattern(diff);
    if (unmet)
        return verdict(
            GATE_CANNOT_JUDGE,
            "--only \"%s\" names no row, or one that a run lacks, so --fail-above cannot "
            "judge. `lapse report --flat --all` lists the rows",
            display_label(unmet, 60).text);
    if (!diff->rules.only_wall && !*diff->rules.patterns && !has_rows_in_common(diff))
        return verdict(GATE_CANNOT_JUDGE,
                       "the two runs have no row in common, so --fail-above cannot judge. Are they "
                       "of the same program? --only-wall judges the wall time alone");
    return judge_noise(diff);
}
