/* The rows of a profile's tables: their figures, how they add up, and their order. */
#ifndef LAPSE_ANALYSIS_PROFILE_ROWS_H
#define LAPSE_ANALYSIS_PROFILE_ROWS_H

#include "format/spool_format.h"
#include "support/map.h"
#include "support/vector.h"

#define NO_ROW UINT32_MAX

/* Intervals of about one length. */
struct bin {
    uint64_t nanoseconds, count;
};

struct thread_part {
    uint32_t thread; /* an index into the profile's threads */
    uint64_t calls;
    double total;
};

/* How a row's total is spread over the ranks, or the threads, that have the row. */
struct spread {
    int32_t count, min_at, max_at;
    double min, max;
};

struct lap {
    int64_t iteration;
    double seconds;
    int32_t rank;
};

struct lap_list {
    size_t count;
    struct lap items[LAPS_AT_EACH_END];
};

/* `first` and `last` are of one thread: the one that ended the most laps, which is `count`. */
struct laps {
    uint64_t count;
    struct lap_list first, last, slowest;
};

/* Amounts are seconds; a counter's are its values, and memory's are bytes at the peak. */
struct row {
    const char *name;  /* from profile_text, so equal names are equal pointers */
    const char *value; /* of metadata */
    enum name_kind kind;
    uint32_t parent; /* an earlier row, or NO_ROW */
    uint64_t calls;
    uint64_t nested; /* calls inside another of the row's calls, whose time counts once */
    uint64_t unfinished, unmatched, cross_thread;
    uint64_t bytes; /* copied */
    double total, self, min, max;
    /* Where GPU work is charged, `calls` are kernels, and `total` has these copies' time too. */
    uint64_t copies;
    double copy_total;
    double last;  /* a counter's */
    bool differs; /* metadata that another process gives another value */
    struct spread ranks;
    VECTOR(struct thread_part) threads; /* none once ranks are merged */
    VECTOR(struct bin) bins;            /* a section's, shortest first */
    struct laps *laps;
};

/* All zero is empty. */
struct rows {
    VECTOR(struct row) list;
    struct map index;
};

/* A row in tree order. Its descendants are the `size` - 1 places after it. */
struct place {
    uint32_t row, depth, size;
};

/* NULL if there is no such row. */
const struct row *rows_find(const struct rows *rows, const char *name, enum name_kind kind,
                            uint32_t parent);
/* Finds or adds. NULL without memory. Earlier pointers to rows go stale. */
struct row *rows_get(struct rows *rows, const char *name, enum name_kind kind, uint32_t parent);
/* Every row, each after its parent and the larger of two siblings first. The caller frees it. NULL
 * without memory. */
struct place *rows_in_tree_order(const struct rows *rows);
void rows_free(struct rows *rows);

/* Adds the counts and amounts, and nothing else. */
void row_add_figures(struct row *into, const struct row *from);
/* These return false without memory. */
bool row_add_bin(struct row *row, double nanoseconds, uint64_t count);
bool row_add_laps(struct row *row, const struct laps *laps);
bool row_add_thread(struct row *row, struct thread_part part);
/* Leaves one part for each thread, in their order. */
void row_join_threads(struct row *row);

uint64_t row_intervals(const struct row *row);
double row_mean(const struct row *row);
/* The least length that `fraction` of the intervals do not exceed, within 8%. NAN without bins. */
double row_quantile(const struct row *row, double fraction);
struct spread row_thread_spread(const struct row *row);
void spread_add(struct spread *spread, int32_t at, double amount);

#endif
