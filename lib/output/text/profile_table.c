#include "output/text/profile_table.h"

#include "analysis/profile/gpu_profile.h"
#include "output/text/gpu_notes.h"
#include "output/text/listing.h"
#include "output/text/profile_notes.h"
#include "output/text/stacks.h"

#include <string.h>

/* Rows of each table in the short report. */
enum {
    MAIN_ROWS = 16,
    SECTION_ROWS = 10,
    MEMORY_ROWS = 6,
    MINOR_ROWS = 5,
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

static bool is_merged(const struct page *page) {
    return page->profile->rank_count > 1;
}

static int by_amount(double a, double b, const struct row *left, const struct row *right) {
    return a < b ? 1 : a > b ? -1 : left < right ? -1 : left > right;
}

static int by_total(const void *left, const void *right) {
    const struct row *a = *(const struct row *const *)left;
    const struct row *b = *(const struct row *const *)right;
    return by_amount(a->total, b->total, a, b);
}

static int by_self(const void *left, const void *right) {
    const struct row *a = *(const struct row *const *)left;
    const struct row *b = *(const struct row *const *)right;
    return by_amount(a->self, b->self, a, b);
}

static int by_calls(const void *left, const void *right) {
    const struct row *a = *(const struct row *const *)left;
    const struct row *b = *(const struct row *const *)right;
    return by_amount((double)a->calls, (double)b->calls, a, b);
}

static void sort(row_list *list, size_t from, int (*order)(const void *, const void *)) {
    if (from < list->count)
        qsort(list->items + from, list->count - from, sizeof *list->items, order);
}

/* Appends the rows of one kind, or of all if `kind` is 0. */
static void gather(row_list *list, const struct rows *rows, enum name_kind kind,
                   struct listing *listing) {
    VECTOR_EACH (row, rows->list) {
        if (kind && row->kind != kind)
            continue;
        const struct row **added = VECTOR_PUSH(*list);
        listing->failed |= !added;
        if (added)
            *added = row;
    }
}

/* A single row more takes no more room than the line that would say it was left out. */
static size_t shown_of(const struct page *page, size_t count, size_t limit) {
    return page->view.all || count <= limit + 1 ? count : limit;
}

static void hide(struct listing *listing, const struct row *row) {
    listing->hidden++;
    if (row->kind == KIND_SECTION || row->kind == KIND_ADDED_TIME || row->kind >= KIND_GPU_KERNEL)
        listing->hidden_s += row->total / listing->profile->rank_count;
    else
        listing->hidden_s += row->self / listing->profile->rank_count;
}

/* Prints the first `shown` rows, and frees the list. */
static void print_list(const struct page *page, struct listing *listing, row_list *list,
                       size_t shown) {
    for (size_t at = 0; at < list->count; at++) {
        if (at < shown)
            listing_add(listing, (struct listed){.row = list->items[at]});
        else
            hide(listing, list->items[at]);
    }
    VECTOR_FREE(*list);
    listing_print(listing, page->view.width, page->out);
}

static void print_top(const struct page *page, struct listing *listing, enum profile_table table,
                      enum name_kind kind, int (*order)(const void *, const void *), size_t limit) {
    row_list list = {0};
    gather(&list, &page->profile->tables[table], kind, listing);
    sort(&list, 0, order);
    print_list(page, listing, &list, shown_of(page, list.count, limit));
}

/* Every memory space comes before any label. */
static double weight_of(const struct row *row) {
    return row->kind == KIND_SPACE ? row->total * 0x1p70 : row->total;
}

/* Prints the largest rows that can be reached through larger ones, and returns how many it hid. */
static size_t print_tree(const struct page *page, struct listing *listing, const struct rows *rows,
                         size_t limit) {
    const struct row *items = rows->list.items;
    size_t count = rows->list.count;
    struct place *places = rows_in_tree_order(rows);
    bool *is_shown = calloc(count + 1, sizeof *is_shown);
    listing->failed |= !places || !is_shown;
    size_t shown = shown_of(page, count, limit);
    for (size_t picked = 0; is_shown && shown < count && picked < shown; picked++) {
        size_t best = count;
        for (size_t at = 0; at < count; at++)
            if (!is_shown[at] && (items[at].parent == NO_ROW || is_shown[items[at].parent]) &&
                (best == count || weight_of(&items[at]) > weight_of(&items[best])))
                best = at;
        is_shown[best] = true;
    }
    for (size_t at = 0; places && is_shown && at < count; at++) {
        const struct row *row = &items[places[at].row];
        const struct row *parent = row->parent == NO_ROW ? NULL : &items[row->parent];
        if (shown == count || is_shown[places[at].row])
            listing_add(listing, (struct listed){row, parent, NULL, places[at].depth});
        else
            hide(listing, row);
    }
    free(is_shown);
    free(places);
    listing_print(listing, page->view.width, page->out);
    return count - shown;
}

static void print_sections(const struct page *page) {
    struct listing listing =
        is_merged(page)
            ? LISTING(page, "Sections, per rank", RANK_COLUMNS)
            : LISTING(page, "Sections", COLUMN_CALLS, COLUMN_TOTAL, COLUMN_SHARE, COLUMN_MEAN,
                      COLUMN_MIN, COLUMN_MEDIAN, COLUMN_P99, COLUMN_MAX, COLUMN_THREADS);
    print_top(page, &listing, PROFILE_SECTIONS, 0, by_total, SECTION_ROWS);
}

static struct listing node_listing(const struct page *page, const char *title,
                                   const char *merged_title) {
    return is_merged(page) ? LISTING(page, merged_title, RANK_COLUMNS, COLUMN_SELF)
                           : LISTING(page, title, COLUMN_CALLS, COLUMN_TOTAL, COLUMN_SHARE,
                                     COLUMN_SELF, COLUMN_MEAN, COLUMN_THREADS);
}

static void print_call_tree(const struct page *page) {
    struct listing tree = node_listing(page, "Call tree", "Call tree, per rank");
    if (!print_tree(page, &tree, &page->profile->tables[PROFILE_NODES], MAIN_ROWS) ||
        page->view.flat)
        return;
    /* A hot spot can lie too deep for the short tree, or be spread over it. */
    struct listing hot = node_listing(page, "Most self time", "Most self time, per rank");
    row_list list = {0};
    gather(&list, &page->profile->tables[PROFILE_FLAT], 0, &hot);
    sort(&list, 0, by_self);
    list.count = list.count < MINOR_ROWS ? list.count : MINOR_ROWS;
    print_list(page, &hot, &list, list.count);
}

static void print_flat(const struct page *page, bool with_sections) {
    struct listing listing = node_listing(page, "By name", "Time per rank");
    row_list list = {0};
    gather(&list, &page->profile->tables[PROFILE_FLAT], 0, &listing);
    /* Those with the most self time are shown, however many enclosing regions are larger. */
    sort(&list, 0, by_self);
    size_t hot = list.count < MINOR_ROWS ? list.count : MINOR_ROWS;
    if (with_sections)
        gather(&list, &page->profile->tables[PROFILE_SECTIONS], 0, &listing);
    sort(&list, hot, by_total);
    size_t shown = shown_of(page, list.count, MAIN_ROWS);
    sort(&(row_list){list.items, shown, shown}, 0, by_total);
    print_list(page, &listing, &list, shown);
}

/* A lap's series is on its node, and its name is that of the step above. */
static void print_laps(const struct page *page) {
    const struct rows *nodes = &page->profile->tables[PROFILE_NODES];
    struct listing listing =
        LISTING(page, "Laps of", COLUMN_COUNT, COLUMN_TOTAL, COLUMN_MEAN, COLUMN_FIRST_LAP,
                COLUMN_LAST_LAP, COLUMN_DRIFT, COLUMN_SLOWEST_LAP);
    listing.by_thread = false;
    row_list list = {0};
    gather(&list, nodes, KIND_LAP, &listing);
    sort(&list, 0, by_total);
    size_t shown = shown_of(page, list.count, MINOR_ROWS);
    struct row *named = calloc(shown + 1, sizeof *named);
    listing.failed |= !named && list.count;
    for (size_t at = 0; named && at < shown; at++) {
        named[at] = *list.items[at];
        if (named[at].parent != NO_ROW)
            named[at].name = nodes->list.items[named[at].parent].name;
        list.items[at] = &named[at];
    }
    print_list(page, &listing, &list, shown);
    free(named);
}

/* The spread over ranks of a sum of several times is not known. */
static void add_time(struct row *row, const struct row *time) {
    row->ranks = row->calls ? (struct spread){0} : time->ranks;
    row_add_figures(row, time);
}

/* Files a time under the part of its name before the dot. False without memory. */
static bool add_to_group(struct profile *groups, const struct row *time) {
    struct rows *rows = &groups->tables[PROFILE_ADDED_TIMES];
    const char *dot = strchrnul(time->name, '.');
    char *prefix = strndup(time->name, (size_t)(dot - time->name));
    struct row *row =
        prefix ? rows_get(rows, profile_text(groups, prefix), time->kind, NO_ROW) : NULL;
    free(prefix);
    if (row && *dot) {
        add_time(row, time);
        row = rows_get(rows, time->name, time->kind, (uint32_t)(row - rows->list.items));
    }
    if (row)
        add_time(row, time);
    return row;
}

static void print_added_times(const struct page *page) {
    struct listing listing =
        is_merged(page) ? LISTING(page, "Added times, per rank", RANK_COLUMNS, COLUMN_PARENT_SHARE)
                        : LISTING(page, "Added times", COLUMN_COUNT, COLUMN_TOTAL, COLUMN_SHARE,
                                  COLUMN_PARENT_SHARE, COLUMN_MEAN, COLUMN_MIN, COLUMN_MAX);
    struct profile groups = {0};
    VECTOR_EACH (time, page->profile->tables[PROFILE_ADDED_TIMES].list)
        listing.failed = listing.failed || !add_to_group(&groups, time);
    if (listing.failed)
        profile_free(&groups);
    print_tree(page, &listing, &groups.tables[PROFILE_ADDED_TIMES], MAIN_ROWS);
    profile_free(&groups);
}

static void print_minor_tables(const struct page *page) {
    struct listing memory =
        LISTING(page, is_merged(page) ? "Memory at its peak, per rank" : "Memory at its peak",
                COLUMN_PEAK, COLUMN_SPACE_SHARE, COLUMN_RANK_PEAK, COLUMN_MAX_RANK);
    print_tree(page, &memory, &page->profile->tables[PROFILE_MEMORY], MEMORY_ROWS);
    struct listing copies =
        LISTING(page, "Copies", COLUMN_CALLS, COLUMN_TOTAL, COLUMN_BYTES, COLUMN_BANDWIDTH);
    print_top(page, &copies, PROFILE_FLAT, KIND_COPY, by_total, MINOR_ROWS);
    struct listing counters = LISTING(page, "Counters", COLUMN_COUNT, COLUMN_LAST_VALUE,
                                      COLUMN_MEAN_VALUE, COLUMN_MIN_VALUE, COLUMN_MAX_VALUE);
    print_top(page, &counters, PROFILE_COUNTERS, 0, by_calls, MINOR_ROWS);
    struct listing marks = LISTING(page, "Marks", COLUMN_COUNT);
    print_top(page, &marks, PROFILE_MARKS, 0, by_calls, MINOR_ROWS);
}

static struct listing gpu_listing(const struct page *page, const char *title,
                                  const char *merged_title) {
    return is_merged(page)
               ? LISTING(page, merged_title, COLUMN_SHARE, COLUMN_RANK_MEAN, COLUMN_RANK_MIN,
                         COLUMN_RANK_MAX, COLUMN_MAX_RANK, COLUMN_KERNELS)
               : LISTING(page, title, COLUMN_KERNELS, COLUMN_TOTAL, COLUMN_SHARE, COLUMN_COPIES,
                         COLUMN_COPY_TOTAL, COLUMN_COPIED);
}

static void print_gpu_tables(const struct page *page) {
    struct listing sections = gpu_listing(page, "GPU by section", "GPU by section, per rank");
    print_top(page, &sections, PROFILE_GPU_SECTIONS, 0, by_total, SECTION_ROWS);
    const struct rows *regions = &page->profile->tables[PROFILE_GPU_NODES];
    struct listing tree = gpu_listing(page, "GPU by region", "GPU by region, per rank");
    if (regions->list.count != 1 || strcmp(regions->list.items->name, GPU_NO_REGION) != 0)
        print_tree(page, &tree, regions, MAIN_ROWS);
    struct listing kernels =
        is_merged(page) ? LISTING(page, "GPU kernels and copies, per rank", RANK_COLUMNS)
                        : LISTING(page, "GPU kernels and copies", COLUMN_CALLS, COLUMN_TOTAL,
                                  COLUMN_SHARE, COLUMN_MEAN, COLUMN_MIN, COLUMN_MAX, COLUMN_COPIED);
    print_top(page, &kernels, PROFILE_GPU_KERNELS, 0, by_total, SECTION_ROWS);
    gpu_print_metrics(page->profile, page->view, page->out);
}

static void print_metadata(const struct page *page) {
    const struct rows *rows = &page->profile->tables[PROFILE_METADATA];
    if (rows->list.count)
        fputs("\nMetadata\n", page->out);
    VECTOR_EACH (row, rows->list) {
        const char *note = row->differs ? " (differs between processes)" : "";
        size_t used = display_print(page->out, row->name, page->view.width / 3);
        fputs(" = ", page->out);
        display_print(page->out, row->value,
                      page->view.width - used - strlen(" = ") - strlen(note));
        fprintf(page->out, "%s\n", note);
    }
}

void profile_print(const struct profile *profile, struct view view, FILE *out) {
    struct page page = {profile, view, out};
    page.view.width = view.width ? view.width : DISPLAY_COLUMNS;
    if (!view.tree && !view.flat) {
        page.view.tree = !is_merged(&page) || view.all;
        page.view.flat = is_merged(&page);
    }
    profile_print_heading(profile, out);
    bool is_one_table = is_merged(&page) && page.view.flat;
    if (!is_one_table)
        print_sections(&page);
    if (page.view.flat)
        print_flat(&page, is_one_table);
    if (page.view.tree)
        print_call_tree(&page);
    print_laps(&page);
    print_added_times(&page);
    print_minor_tables(&page);
    print_gpu_tables(&page);
    if (view.all)
        print_metadata(&page);
    stacks_print(profile, view.all, out);
    profile_print_footing(profile, out);
}

void profile_print_table(const struct profile *profile, FILE *out) {
    profile_print(profile, (struct view){0}, out);
}
