#include "output/text/gpu_notes.h"

#include "analysis/profile/gpu_profile.h"
#include "format/gpu_names.h"
#include "support/compiler.h"
#include "support/numbers.h"

#include <inttypes.h>
#include <string.h>

enum {
    SHOWN_SUBJECTS = 4
};

/* Only these add up over ranges; a rate or a mean does not. */
static bool is_additive(const char *metric) {
    const char *suffix = strrchr(metric, '.');
    return suffix ? strcmp(suffix, ".sum") == 0 : strcmp(metric, GPU_FLOPS) == 0;
}

static struct cell value_cell(double value) {
    return display_format(value >= 1000 && value < 1e10 ? "%.0f" : "%.5g", value);
}

static void fill(const void *context, size_t index, struct table_line *line) {
    const struct row *row = ((const struct row *const *)context)[index];
    line->name = row->name;
    if (row->parent == NO_ROW) {
        line->tag = row->kind == KIND_SECTION ? "section" : NULL;
        line->cells[0] = display_count(row->calls);
        return;
    }
    line->depth = 1;
    if (is_additive(row->name))
        line->cells[1] = value_cell(row->total);
    line->cells[2] = value_cell(row_mean(row));
}

static const struct row *all_ranges(const struct profile *profile) {
    return profile_find_row(profile, PROFILE_GPU_METRICS, GPU_ALL_RANGES, KIND_REGION);
}

/* Subjects come as they were first measured, each followed by its metrics as they were given. */
static void print_metrics(const struct profile *profile, struct view view, FILE *out) {
    const struct rows *rows = &profile->tables[PROFILE_GPU_METRICS];
    struct place *places = rows_in_any_tree_order(rows);
    row_list lines = {0};
    bool sound = places;
    size_t subjects = 0;
    for (size_t at = 0; sound && at < rows->list.count; at++) {
        const struct row *row = &rows->list.items[places[at].row];
        if (!view.all && !places[at].depth &&
            (row == all_ranges(profile) || ++subjects > SHOWN_SUBJECTS))
            at += places[at].size - 1;
        else
            sound = VECTOR_APPEND(lines, row);
    }
    struct table table = {
        "GPU counters", {"ranges", "sum", "mean"}, lines.count, fill, lines.items};
    table_print(&table, view.width, out);
    table_print_rest(subjects - smaller(subjects, SHOWN_SUBJECTS), NULL, "report", out);
    if (!sound)
        fputs("\n(GPU counters: rows are missing, for want of memory)\n", out);
    VECTOR_FREE(lines);
    free(places);
}

static const struct metric_column charge_columns[] = {{"untimed", "untimed", NULL},
                                                      {"copies", "copies", NULL},
                                                      {"copying", "copy_s", display_seconds},
                                                      {"bytes", "bytes", display_bytes}};

static const struct metric_column kernel_columns[] = {{"untimed", "untimed", NULL},
                                                      {"bytes", "bytes", display_bytes}};

static struct listing gpu_listing(const struct page *page, const char *title,
                                  const char *merged_title) {
    struct listing listing =
        page_is_merged(page)
            ? LISTING(page, merged_title, COLUMN_SHARE, COLUMN_RANK_MEAN, COLUMN_RANK_MIN,
                      COLUMN_RANK_MAX, COLUMN_MAX_RANK, COLUMN_KERNELS, COLUMN_METRIC)
            : LISTING(page, title, COLUMN_KERNELS, COLUMN_TOTAL, COLUMN_SHARE, COLUMN_METRIC,
                      COLUMN_METRIC, COLUMN_METRIC, COLUMN_METRIC);
    listing.metrics = charge_columns;
    return listing;
}

void gpu_print_tables(const struct page *page) {
    struct listing sections = gpu_listing(page, "GPU by section", "GPU by section, per rank");
    page_print_top(page, &sections, PROFILE_GPU_SECTIONS, 0, rows_by_total, SECTION_ROWS);
    const struct rows *regions = &page->profile->tables[PROFILE_GPU_NODES];
    struct listing tree = gpu_listing(page, "GPU by region", "GPU by region, per rank");
    if (regions->list.count != 1 || strcmp(regions->list.items->name, GPU_NO_REGION) != 0)
        page_print_tree(page, &tree, regions, MAIN_ROWS);
    struct listing kernels =
        page_is_merged(page)
            ? LISTING(page, "GPU kernels and copies, per rank", RANK_COLUMNS)
            : LISTING(page, "GPU kernels and copies", COLUMN_CALLS, COLUMN_TOTAL, COLUMN_SHARE,
                      COLUMN_MEAN, COLUMN_MIN, COLUMN_MAX, COLUMN_METRIC, COLUMN_METRIC);
    kernels.metrics = kernel_columns;
    page_print_top(page, &kernels, PROFILE_GPU_KERNELS, 0, rows_by_total, SECTION_ROWS);
    print_metrics(page->profile, page->view, page->out);
}

static void print_totals(const struct profile *profile, FILE *out) {
    struct row kernels = {0};
    struct row copies = {0};
    uint64_t untimed = 0;
    VECTOR_EACH (row, profile->tables[PROFILE_GPU_KERNELS].list) {
        row_add_figures(row->kind == KIND_GPU_COPY ? &copies : &kernels, row);
        untimed += row_count(row, "untimed");
    }
    struct cell copying =
        display_format(" and %s in %" PRIu64 " %s", display_seconds(copies.total).text,
                       copies.calls, copies.calls == 1 ? "copy" : "copies");
    if (kernels.calls || copies.calls)
        display_sentence(out, "GPU: %s in %" PRIu64 " kernel%s%s, summed over streams%s.",
                         display_seconds(kernels.total).text, kernels.calls,
                         display_plural(kernels.calls), copies.calls ? copying.text : "",
                         profile->rank_count > 1 ? " and ranks" : "");
    if (untimed)
        display_sentence(out,
                         "GPU records without a time: %" PRIu64
                         ". They are counted as untimed, and the "
                         "totals lack them.",
                         untimed);
}

static void print_flops(const struct profile *profile, FILE *out) {
    const struct rows *rows = &profile->tables[PROFILE_GPU_METRICS];
    const struct row *all = all_ranges(profile);
    if (!all)
        return;
    const struct row *flops = rows_find(rows, profile_find_text(profile, GPU_FLOPS), KIND_METRIC,
                                        (uint32_t)(all - rows->list.items));
    if (flops)
        display_sentence(out, "GPU flops: %s in the measured ranges, as " GPU_FLOP_FORMULA ".",
                         value_cell(flops->total).text);
    display_sentence(out, "GPU counters were read, which stalls the GPU: take times from a run "
                          "without them.");
}

static void print_losses(const struct profile *profile, FILE *out) {
    static const struct {
        const char *name, *label, *meaning;
    } losses[] = {
        {GPU_DROPPED_RECORDS, "GPU records that were dropped", "GPU figures lack them"},
        {GPU_UNATTRIBUTED, "GPU records with no known launch",
         "They are charged to no section, and to " GPU_NO_REGION},
        {GPU_RANGES_PAST_LIMIT, "GPU counter ranges past the limit",
         "They were not measured; raise CUPTI_PROFILER_MAX_RANGES"},
        {GPU_RANGES_LOST, "GPU counter ranges that CUPTI gave no values for", "Counters lack them"},
    };
    for (size_t at = 0; at < COUNT_OF(losses); at++) {
        const struct row *row =
            profile_find_row(profile, PROFILE_GPU_LOSSES, losses[at].name, KIND_COUNTER);
        if (row)
            display_sentence(out, "%s: %" PRIu64 ". %s.", losses[at].label, row->calls,
                             losses[at].meaning);
    }
}

void gpu_print_footing(const struct profile *profile, FILE *out) {
    print_totals(profile, out);
    print_flops(profile, out);
    print_losses(profile, out);
}
