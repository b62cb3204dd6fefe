/* A choice of a profile's rows, printed as a table with a choice of columns. */
#ifndef LAPSE_OUTPUT_TEXT_LISTING_H
#define LAPSE_OUTPUT_TEXT_LISTING_H

#include "analysis/profile/profile.h"
#include "output/text/table.h"

enum column {
    COLUMN_CALLS = 1,
    COLUMN_ALL_CALLS,
    COLUMN_COUNT,
    COLUMN_TOTAL,
    COLUMN_SHARE,
    COLUMN_SELF, /* for a mean rank */
    COLUMN_MEAN,
    COLUMN_MIN,
    COLUMN_MEDIAN,
    COLUMN_P99,
    COLUMN_MAX,
    COLUMN_THREADS,
    COLUMN_SUMMED, /* over threads, for a mean rank */
    COLUMN_RANK_MEAN,
    COLUMN_RANK_MIN,
    COLUMN_RANK_MAX,
    COLUMN_MAX_RANK,
    COLUMN_PEAK, /* for a mean rank */
    COLUMN_RANK_PEAK,
    COLUMN_PARENT_SHARE,
    COLUMN_SPACE_SHARE,
    COLUMN_BANDWIDTH,
    COLUMN_MEAN_VALUE,
    COLUMN_MIN_VALUE,
    COLUMN_MAX_VALUE,
    COLUMN_KERNELS,
    COLUMN_FIRST_LAP,
    COLUMN_LAST_LAP,
    COLUMN_SLOWEST_LAP,
    COLUMN_METRIC, /* the next of the listing's `metrics` */
    COLUMN_END
};

struct metric_column {
    const char *heading, *metric;
    struct cell (*format)(double value); /* NULL for a count */
};

struct listed {
    const struct row *row;
    const struct row *parent;       /* or NULL */
    const struct thread_part *part; /* if the line is one thread's part of the row */
    uint32_t depth;
};

struct listing {
    const struct profile *profile;
    const char *title;
    enum column columns[TABLE_MOST_COLUMNS];
    const struct metric_column *metrics;
    bool by_thread; /* each row is followed by its threads */
    VECTOR(struct listed) lines;
    /* Rows that were left out, and their time. */
    size_t hidden;
    double hidden_s;
    bool failed; /* memory ran out */
};

void listing_add(struct listing *listing, struct listed line);
/* Prints it and frees its lines. */
void listing_print(struct listing *listing, size_t width, FILE *out);
/* What tells the row's kind after its name, or NULL for a plain one. */
const char *listing_tag(enum name_kind kind);
/* The same for a list that mixes sections and added times with regions. */
const char *listing_mixed_tag(enum name_kind kind);

#endif
