/* What changed between two sets of runs. docs/comparing.md has the rules. */
#ifndef LAPSE_ANALYSIS_COMPARE_DIFF_H
#define LAPSE_ANALYSIS_COMPARE_DIFF_H

#include "analysis/compare/conditions.h"
#include "analysis/compare/estimate.h"
#include "analysis/compare/function_changes.h"
#include "analysis/compare/timed_rows.h"

struct diff_rules {
    /* Less than this percentage of the wall time, or than a millisecond, is too little to matter.
     * With 0, nothing is. */
    double least_percent;
    double fail_percent; /* INFINITY for no limit */
    /* With either of these, nothing else can fail. */
    bool only_wall;
    char *const *patterns; /* names or shell patterns, ending with NULL */
};

enum change_trend {
    TREND_SLOWER,
    TREND_FASTER,
    TREND_NEW,
    TREND_VANISHED,
    TREND_SLOWER_THROUGH, /* other rows account for it */
    TREND_TOO_NOISY,
    TREND_SAME,
    TREND_IGNORED,
    TRENDS
};

struct change_side {
    double seconds; /* NAN if it lacks the row */
    double calls;   /* of a mean rank */
    bool is_unfinished;
};

struct change {
    const struct row *named; /* only its name and kind hold. NULL for the wall time */
    struct change_side old, current;
    enum basis basis;
    double noise_s;
    double own_s; /* of a slower row: the part that no other row accounts for */
    enum change_trend trend;
    bool is_named; /* by the rules */
    bool is_gated, fails;
};

/* Either value is NULL where it is not set. */
struct changed_fact {
    const char *name, *old, *current;
};

struct diff {
    const struct run_set *old, *current;
    struct diff_rules rules;

    struct conditions old_conditions, current_conditions;
    bool was_disturbed;    /* by waits for a CPU */
    double clock_slowdown; /* from 1: what a slower CPU clock excuses */
    double least_growth_s; /* less fails only a row that is named */
    struct change wall;
    VECTOR(struct change) changes; /* by trend, then causes first */
    size_t counts[TRENDS];
    VECTOR(struct changed_fact) facts;
    struct function_changes functions;
    struct timed_rows rows;
};

/* Fills in all but the first three members. False without memory. Free it either way. */
bool diff_find(struct diff *diff);
void diff_free(struct diff *diff);
bool diff_pattern_matches(const char *pattern, const char *name);

static inline double change_growth(const struct change *change) {
    return change->current.seconds - change->old.seconds;
}

#endif
