/* The rows that are compared between runs: sections, regions and kernels by name, added times and
 * GPU kernels. */
#ifndef LAPSE_ANALYSIS_COMPARE_TIMED_ROWS_H
#define LAPSE_ANALYSIS_COMPARE_TIMED_ROWS_H

#include "analysis/compare/run_set.h"

/* Each row that any of the runs has, once. All zero is empty. */
struct timed_rows {
    struct profile names; /* has them all in its flat table, whatever their kind */
};

/* What a row has added to the time, for timed_rows_find_causes. */
struct excess {
    double seconds; /* 0 unless it is real */
    double row_s;   /* the row's whole time */
    double own_s;   /* the result: the part that no other row accounts for */
};

static inline const struct rows *timed_rows_of(const struct timed_rows *rows) {
    return &rows->names.tables[PROFILE_FLAT];
}

/* False without memory. */
bool timed_rows_add(struct timed_rows *rows, const struct run_set *set);
/* `excesses` has one for each row. `run` gives the call tree. False without memory. */
bool timed_rows_find_causes(const struct timed_rows *rows, const struct profile *run,
                            struct excess *excesses);

#endif
