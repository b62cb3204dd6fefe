/* What each part of a text report needs: the profile, the view, and ways to show the largest rows.
 * A new part is a function of a page, in a file of its own, and a line in profile_print. */
#ifndef LAPSE_OUTPUT_TEXT_REPORT_PAGE_H
#define LAPSE_OUTPUT_TEXT_REPORT_PAGE_H

#include "output/text/listing.h"

/* Rows of each table in the short report. */
enum {
    MAIN_ROWS = 16,
    SECTION_ROWS = 10,
    MEMORY_ROWS = 6,
    MINOR_ROWS = 5,
};

/* All zero is the short report: the call tree. */
struct view {
    bool tree, flat;
    bool all;     /* every row, and the metadata */
    bool threads; /* each thread's part under its row */
    size_t width; /* of tables; 0 for DISPLAY_COLUMNS */
};

struct page {
    const struct profile *profile;
    struct view view;
    FILE *out;
};

#define LISTING(page, heading, ...)                                                                \
    ((struct listing){.profile = (page)->profile,                                                  \
                      .title = (heading),                                                          \
                      .columns = {__VA_ARGS__},                                                    \
                      .by_thread = (page)->view.threads})
#define RANK_COLUMNS                                                                               \
    COLUMN_SHARE, COLUMN_RANK_MEAN, COLUMN_RANK_MIN, COLUMN_RANK_MAX, COLUMN_MAX_RANK,             \
        COLUMN_ALL_CALLS

typedef VECTOR(const struct row *) row_list;

/* For qsort over a row_list: the largest first. */
typedef int row_order(const void *left, const void *right);
row_order rows_by_total, rows_by_self, rows_by_calls;

static inline bool page_is_merged(const struct page *page) {
    return page->profile->rank_count > 1;
}

/* Prints the first `limit` of a table's rows of one kind, or of all if `kind` is 0. */
void page_print_top(const struct page *page, struct listing *listing, enum profile_table table,
                    enum name_kind kind, row_order *order, size_t limit);
/* Prints the largest rows that can be reached through larger ones. */
void page_print_tree(const struct page *page, struct listing *listing, const struct rows *rows,
                     size_t limit);

/* The steps of page_print_top, for a list that is chosen in another way. */
void row_list_gather(row_list *list, const struct rows *rows, enum name_kind kind,
                     struct listing *listing);
void row_list_sort(row_list *list, size_t from, row_order *order);
/* Prints the first `shown` rows, and frees the list. */
void page_print_list(const struct page *page, struct listing *listing, row_list *list,
                     size_t shown);

#endif
