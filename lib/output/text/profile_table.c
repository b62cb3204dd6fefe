#include "output/text/profile_table.h"

#include "output/text/cpu_notes.h"
#include "output/text/gpu_notes.h"
#include "output/text/mpi_notes.h"
#include "output/text/profile_notes.h"
#include "output/text/series_table.h"
#include "output/text/stacks.h"

#include <string.h>

/* Of the wall time. The rows that a short tree leaves out have no hot spot in less. */
static const double LEAST_HIDDEN_SHARE = 0.02;

static void print_sections(const struct page *page) {
    struct listing listing = page_is_merged(page)
                                 ? LISTING(page, "Sections, per rank", RANK_COLUMNS, COLUMN_SUMMED)
                                 : LISTING(page, "Sections", COLUMN_CALLS, COLUMN_TOTAL,
                                           COLUMN_SHARE, COLUMN_MEAN, COLUMN_MIN, COLUMN_MEDIAN,
                                           COLUMN_P99, COLUMN_MAX, COLUMN_THREADS, COLUMN_SUMMED);
    page_print_top(page, &listing, PROFILE_SECTIONS, 0, rows_by_total, SECTION_ROWS);
}

static struct listing node_listing(const struct page *page, const char *title,
                                   const char *merged_title) {
    return page_is_merged(page)
               ? LISTING(page, merged_title, RANK_COLUMNS, COLUMN_SELF, COLUMN_SUMMED)
               : LISTING(page, title, COLUMN_CALLS, COLUMN_TOTAL, COLUMN_SHARE, COLUMN_SELF,
                         COLUMN_MEAN, COLUMN_THREADS, COLUMN_SUMMED);
}

static void print_call_tree(const struct page *page) {
    struct listing tree = node_listing(page, "Call tree", "Call tree, per rank");
    page_print_tree(page, &tree, &page->profile->tables[PROFILE_NODES], MAIN_ROWS);
    if (page->view.flat || tree.hidden_s <= LEAST_HIDDEN_SHARE * page->profile->wall_s)
        return;
    /* A hot spot can lie too deep for the short tree, or be spread over it. */
    struct listing hot = node_listing(page, "Most self time", "Most self time, per rank");
    row_list list = {0};
    row_list_gather(&list, &page->profile->tables[PROFILE_FLAT], 0, &hot);
    row_list_sort(&list, 0, rows_by_self);
    list.count = list.count < MINOR_ROWS ? list.count : MINOR_ROWS;
    page_print_list(page, &hot, &list, list.count);
}

static void print_flat(const struct page *page, bool with_sections) {
    struct listing listing = node_listing(page, "By name", "Time per rank");
    row_list list = {0};
    row_list_gather(&list, &page->profile->tables[PROFILE_FLAT], 0, &listing);
    /* Those with the most self time are shown, however many enclosing regions are larger. */
    row_list_sort(&list, 0, rows_by_self);
    size_t hot = list.count < MINOR_ROWS ? list.count : MINOR_ROWS;
    if (with_sections)
        row_list_gather(&list, &page->profile->tables[PROFILE_SECTIONS], 0, &listing);
    row_list_sort(&list, hot, rows_by_total);
    size_t shown = table_shown_of(page->view.all, list.count, MAIN_ROWS);
    row_list_sort(&(row_list){list.items, shown, shown}, 0, rows_by_total);
    page_print_list(page, &listing, &list, shown);
}

/* A lap's series is on its node, but goes by the name of the step above. If another step has that
 * name too, it goes by the path to the step. The caller frees it. */
static char *step_name(const struct rows *nodes, const row_list *laps, const struct row *lap) {
    const struct row *items = nodes->list.items;
    const struct row *step = lap->parent == NO_ROW ? lap : &items[lap->parent];
    bool is_shared = false;
    VECTOR_EACH (other, *laps)
        is_shared = is_shared || (*other != lap && (*other)->parent != NO_ROW &&
                                  items[(*other)->parent].name == step->name);
    char *path = strdup(step->name);
    while (is_shared && path && step->parent != NO_ROW) {
        char *below = path;
        step = &items[step->parent];
        if (asprintf(&path, "%s/%s", step->name, below) < 0)
            path = NULL;
        free(below);
    }
    return path;
}

static void print_laps(const struct page *page) {
    const struct rows *nodes = &page->profile->tables[PROFILE_NODES];
    struct listing listing = LISTING(page, "Laps of", COLUMN_COUNT, COLUMN_TOTAL, COLUMN_MEAN,
                                     COLUMN_FIRST_LAP, COLUMN_LAST_LAP, COLUMN_SLOWEST_LAP);
    listing.by_thread = false;
    row_list list = {0};
    row_list_gather(&list, nodes, KIND_LAP, &listing);
    row_list_sort(&list, 0, rows_by_total);
    size_t shown = table_shown_of(page->view.all, list.count, MINOR_ROWS);
    struct row *named = calloc(shown + 1, sizeof *named);
    listing.failed |= !named && list.count;
    for (size_t at = 0; named && at < shown; at++) {
        named[at] = *list.items[at];
        listing.failed |= !(named[at].name = step_name(nodes, &list, list.items[at]));
    }
    for (size_t at = 0; !listing.failed && at < shown; at++)
        list.items[at] = &named[at];
    page_print_list(page, &listing, &list, shown);
    for (size_t at = 0; named && at < shown; at++)
        free((char *)named[at].name);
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
        page_is_merged(page)
            ? LISTING(page, "Added times, per rank", RANK_COLUMNS, COLUMN_PARENT_SHARE)
            : LISTING(page, "Added times", COLUMN_COUNT, COLUMN_TOTAL, COLUMN_SHARE,
                      COLUMN_PARENT_SHARE, COLUMN_MEAN, COLUMN_MIN, COLUMN_MAX);
    struct profile groups = {0};
    VECTOR_EACH (time, page->profile->tables[PROFILE_ADDED_TIMES].list)
        listing.failed = listing.failed || !add_to_group(&groups, time);
    if (listing.failed)
        profile_free(&groups);
    page_print_tree(page, &listing, &groups.tables[PROFILE_ADDED_TIMES], MAIN_ROWS);
    profile_free(&groups);
}

static struct cell value_cell(double value) {
    return display_format("%g", value);
}

static void print_minor_tables(const struct page *page) {
    struct listing memory =
        LISTING(page, page_is_merged(page) ? "Memory at its peak, per rank" : "Memory at its peak",
                COLUMN_PEAK, COLUMN_SPACE_SHARE, COLUMN_RANK_PEAK, COLUMN_MAX_RANK);
    page_print_tree(page, &memory, &page->profile->tables[PROFILE_MEMORY], MEMORY_ROWS);
    struct listing copies =
        LISTING(page, "Copies", COLUMN_CALLS, COLUMN_TOTAL, COLUMN_METRIC, COLUMN_BANDWIDTH);
    copies.metrics = &(struct metric_column){"bytes", "bytes", display_bytes};
    page_print_top(page, &copies, PROFILE_FLAT, KIND_COPY, rows_by_total, MINOR_ROWS);
    struct listing counters = LISTING(page, "Counters", COLUMN_COUNT, COLUMN_METRIC,
                                      COLUMN_MEAN_VALUE, COLUMN_MIN_VALUE, COLUMN_MAX_VALUE);
    counters.metrics = &(struct metric_column){"last", "last", value_cell};
    page_print_top(page, &counters, PROFILE_COUNTERS, 0, rows_by_calls, MINOR_ROWS);
    struct listing marks = LISTING(page, "Marks", COLUMN_COUNT);
    page_print_top(page, &marks, PROFILE_MARKS, 0, rows_by_calls, MINOR_ROWS);
}

static void print_metadata(const struct page *page) {
    const struct rows *rows = &page->profile->tables[PROFILE_METADATA];
    if (rows->list.count)
        fputs("\nMetadata\n", page->out);
    VECTOR_EACH (row, rows->list) {
        const char *note = row_count(row, "differs") ? " (differs between processes)" : "";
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
        page.view.tree = true;
        page.view.flat = page_is_merged(&page) && view.all;
    }
    profile_print_heading(profile, out);
    bool is_one_table = page_is_merged(&page) && page.view.flat;
    if (!is_one_table)
        print_sections(&page);
    if (page.view.flat)
        print_flat(&page, is_one_table);
    /* The table of MPI calls says all that a tree of those alone would. */
    if (page.view.tree && (view.tree || !profile_has_only_mpi_calls(profile)))
        print_call_tree(&page);
    cpu_print_functions(&page);
    mpi_print_tables(&page);
    print_laps(&page);
    series_print_table(&page);
    print_added_times(&page);
    print_minor_tables(&page);
    gpu_print_tables(&page);
    if (view.all)
        print_metadata(&page);
    stacks_print(profile, view.all, out);
    profile_print_footing(profile, out);
}

void profile_print_table(const struct profile *profile, FILE *out) {
    profile_print(profile, (struct view){0}, out);
}
