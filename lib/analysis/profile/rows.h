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

/* A figure that only some rows have. Its name is its key in the JSON and its column in the CSV, and
 * ends with "_s" for seconds. Metrics add up when rows do, except that "last" keeps the first row's
 * value. "untimed" counts the row's calls that have no time. */
struct metric {
    struct metric *next;
    double value;
    char name[];
};

/* As VECTOR, but smaller: a profile can have millions of rows. */
#define ROW_LIST(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

/* Amounts are seconds; a counter's are its values, and memory's are bytes at the peak. */
struct row {
    const char *name;  /* from profile_text, so equal names are equal pointers */
    const char *value; /* a text, in a table whose schema has a key for it */
    enum name_kind kind;
    uint32_t parent; /* an earlier row, or NO_ROW */
    uint64_t calls;
    uint64_t nested; /* calls inside another of the row's calls, whose time counts once */
    uint64_t unfinished;
    double total, self, min, max;
    struct spread ranks;
    ROW_LIST(struct thread_part) threads; /* none once ranks are merged */
    struct thread_part first_part; /* holds `threads` while their capacity is 0, to save a malloc */
    ROW_LIST(struct bin) bins;     /* a section's, shortest first */
    struct laps *laps;
    struct metric *metrics;
};

/* All zero is empty. */
struct rows {
    VECTOR(struct row) list;
    uint32_t *slots; /* a hash table of row numbers, from 1 */
    size_t slot_count;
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
/* The same with siblings in the table's order, which is quicker. */
struct place *rows_in_any_tree_order(const struct rows *rows);
/* Takes over what `added` owns, and adds it to the row of its name, kind and parent. NULL without
 * memory. */
struct row *rows_take(struct rows *rows, struct row *added);
void rows_free(struct rows *rows);
void row_free(struct row *row);

/* Adds the counts and amounts, and nothing else. */
void row_add_figures(struct row *into, const struct row *from);
/* These return false without memory. This one adds figures, metrics, bins and laps. */
bool row_add(struct row *into, const struct row *from);
/* The name is copied. */
bool row_add_metric(struct row *row, const char *name, double value);
/* The same, but a count of zero makes no metric. */
bool row_add_count(struct row *row, const char *name, uint64_t count);
bool row_add_bin(struct row *row, double nanoseconds, uint64_t count);
bool row_add_laps(struct row *row, const struct laps *laps);
bool row_add_thread(struct row *row, struct thread_part part);
/* Leaves one part for each thread, in their order. */
void row_join_threads(struct row *row);

/* NULL if the row has no such metric; the next two then give 0. */
struct metric *row_find_metric(const struct row *row, const char *name);
double row_metric(const struct row *row, const char *name);
uint64_t row_count(const struct row *row, const char *name);
/* The time that passed in the row: its total less "overlap_s", which is what threads or processes
 * spent in it beside the busiest. */
double row_elapsed(const struct row *row);
/* The same for its self time. */
double row_elapsed_self(const struct row *row);
uint64_t row_intervals(const struct row *row);
double row_mean(const struct row *row);
/* The least length that `fraction` of the intervals do not exceed, within 8%. NAN without bins. */
double row_quantile(const struct row *row, double fraction);
struct spread row_thread_spread(const struct row *row);
void spread_add(struct spread *spread, int32_t at, double amount);

#endif
