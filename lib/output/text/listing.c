#include "output/text/listing.h"

#include "analysis/spool/name_text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const headings[COLUMN_END] = {
    [COLUMN_CALLS] = "calls",
    [COLUMN_ALL_CALLS] = "all calls",
    [COLUMN_COUNT] = "count",
    [COLUMN_TOTAL] = "total",
    [COLUMN_SHARE] = "share",
    [COLUMN_SELF] = "self",
    [COLUMN_MEAN] = "mean",
    [COLUMN_MIN] = "min",
    [COLUMN_MEDIAN] = "median",
    [COLUMN_P99] = "p99",
    [COLUMN_MAX] = "max",
    [COLUMN_THREADS] = "threads",
    [COLUMN_SUMMED] = "summed",
    [COLUMN_RANK_MEAN] = "mean",
    [COLUMN_RANK_MIN] = "min",
    [COLUMN_RANK_MAX] = "max",
    [COLUMN_MAX_RANK] = "at rank",
    [COLUMN_PEAK] = "peak",
    [COLUMN_RANK_PEAK] = "max",
    [COLUMN_PARENT_SHARE] = "of group",
    [COLUMN_SPACE_SHARE] = "of space",
    [COLUMN_BANDWIDTH] = "bandwidth",
    [COLUMN_MEAN_VALUE] = "mean",
    [COLUMN_MIN_VALUE] = "min",
    [COLUMN_MAX_VALUE] = "max",
    [COLUMN_KERNELS] = "kernels",
    [COLUMN_FIRST_LAP] = "first",
    [COLUMN_LAST_LAP] = "last",
    [COLUMN_SLOWEST_LAP] = "slowest",
};

static const struct cell empty;

const char *listing_tag(enum name_kind kind) {
    if ((kind < KIND_PARALLEL_FOR || kind > KIND_FENCE) && kind != KIND_FILL)
        return NULL;
    return text_of_kind(kind) + (kind <= KIND_PARALLEL_SCAN ? strlen("parallel_") : 0);
}

const char *listing_mixed_tag(enum name_kind kind) {
    if (kind == KIND_GPU_KERNEL || kind == KIND_GPU_COPY)
        return "gpu";
    return kind == KIND_SECTION ? "section" : kind == KIND_ADDED_TIME ? "added" : listing_tag(kind);
}

/* A time of the row's, marked as a lower bound if the row has unfinished calls. */
static struct cell listing_seconds(const struct row *row, double seconds) {
    return display_format("%s%s", row->unfinished ? ">=" : "", display_seconds(seconds).text);
}

/* How many threads, and how the busiest compares with their mean. */
static struct cell threads_cell(const struct row *row) {
    struct spread spread = row_thread_spread(row);
    if (spread.count < 2)
        return empty;
    double excess = row->total > 0 ? spread.max * spread.count / row->total - 1 : 0;
    return display_format("%d +%.0f%%", spread.count, fmin(fmax(100 * excess, 0), 1e7));
}

static bool is_open(const struct profile *profile, const struct lap *lap) {
    VECTOR_EACH (thread, profile->threads)
        VECTOR_EACH (span, thread->open)
            if (span->has_iteration && span->iteration == lap->iteration &&
                thread->rank == lap->rank &&
                fabs(fmin(span->age_s, profile->wall_s) - lap->seconds) < 2e-9)
                return true;
    return false;
}

static struct cell lap_cell(const struct profile *profile, const struct laps *laps,
                            enum column column) {
    if (!laps || !laps->slowest.count ||
        (column != COLUMN_SLOWEST_LAP && (!laps->first.count || !laps->last.count)))
        return empty;
    const struct lap *end = laps->last.items + laps->last.count;
    if (column != COLUMN_SLOWEST_LAP)
        return display_seconds((column == COLUMN_FIRST_LAP ? laps->first.items : end - 1)->seconds);
    const struct lap *lap = laps->slowest.items;
    return display_format("%s%s (lap %" PRId64 "%s)", is_open(profile, lap) ? ">=" : "",
                          display_seconds(lap->seconds).text, lap->iteration,
                          profile->rank_count > 1 ? display_format(", rank %d", lap->rank).text
                                                  : "");
}

static struct cell rank_cell(const struct profile *profile, const struct row *row,
                             enum column column) {
    if (!row->ranks.count)
        return empty;
    if (column == COLUMN_RANK_MIN)
        return display_seconds(row->ranks.count < profile->rank_count ? 0 : row->ranks.min);
    if (column == COLUMN_MAX_RANK)
        return display_format("%d", row->ranks.max_at);
    return column == COLUMN_RANK_MAX ? listing_seconds(row, row->ranks.max)
                                     : display_bytes(row->ranks.max);
}

static struct cell interval_cell(const struct row *row, double seconds) {
    return row_intervals(row) && !isnan(seconds) ? display_seconds(seconds) : empty;
}

static struct cell cell_of(const struct profile *profile, const struct listed *line,
                           enum column column) {
    const struct row *row = line->row;
    switch (column) {
    case COLUMN_CALLS:
    case COLUMN_ALL_CALLS:
    case COLUMN_COUNT:
    case COLUMN_KERNELS:
        return display_count(row->calls);
    case COLUMN_TOTAL:
        return listing_seconds(row, row_elapsed(row));
    case COLUMN_SUMMED:
        return row_metric(row, "overlap_s") > 0
                   ? listing_seconds(row, row->total / profile->rank_count)
                   : empty;
    case COLUMN_SHARE:
        /* An added time may be simulated, or from elsewhere, and then is no part of the run's. */
        if (row->kind == KIND_ADDED_TIME &&
            fabs(row->total) >
                2 * profile->summed_wall_s *
                    (profile->rank_count > 1 ? 1 : fmax((double)profile->threads.count, 1)))
            return display_format("-");
        return display_share(row_elapsed(row), profile->summed_wall_s);
    case COLUMN_SELF:
        return row->kind == KIND_SECTION
                   ? empty
                   : display_seconds(row_elapsed_self(row) / profile->rank_count);
    case COLUMN_MEAN:
        return interval_cell(row, row_mean(row));
    case COLUMN_MIN:
        return interval_cell(row, row->min);
    case COLUMN_MEDIAN:
        return interval_cell(row, row_quantile(row, 0.5));
    case COLUMN_P99:
        return interval_cell(row, row_quantile(row, 0.99));
    case COLUMN_MAX:
        return interval_cell(row, row->max);
    case COLUMN_THREADS:
        return threads_cell(row);
    case COLUMN_RANK_MEAN:
        return listing_seconds(row, row_elapsed(row) / profile->rank_count);
    case COLUMN_RANK_MIN:
    case COLUMN_RANK_MAX:
    case COLUMN_MAX_RANK:
    case COLUMN_RANK_PEAK:
        return rank_cell(profile, row, column);
    case COLUMN_PEAK:
        return display_bytes(row->total / profile->rank_count);
    case COLUMN_PARENT_SHARE:
    case COLUMN_SPACE_SHARE:
        return line->parent ? display_share(row->total, line->parent->total) : empty;
    case COLUMN_BANDWIDTH:
        /* An unfinished copy's bytes are counted, but need not have moved. */
        return row->total > 0 && !row->unfinished && row_count(row, "bytes")
                   ? display_format("%s/s",
                                    display_bytes(row_metric(row, "bytes") / row->total).text)
                   : empty;
    case COLUMN_MEAN_VALUE:
        return display_format("%g", row_mean(row));
    case COLUMN_MIN_VALUE:
        return display_format("%g", row->min);
    case COLUMN_MAX_VALUE:
        return display_format("%g", row->max);
    default:
        return lap_cell(profile, row->laps, column);
    }
}

static struct cell metric_cell(const struct row *row, const struct metric_column *column) {
    const struct metric *metric = row_find_metric(row, column->metric);
    if (!metric)
        return empty;
    return column->format ? column->format(metric->value)
                          : display_count(row_count(row, column->metric));
}

static void fill_thread(const struct listing *listing, const struct listed *listed,
                        struct table_line *line) {
    const struct profile *profile = listing->profile;
    const struct profile_thread *thread = &profile->threads.items[listed->part->thread];
    snprintf(line->made.text, sizeof line->made.text, "- thread %d %.128s%s", thread->id,
             display_label(thread->name, 30).text,
             profile->processes.count > 1 ? display_format(", pid %d", thread->pid).text : "");
    struct row row = {.calls = listed->part->calls, .total = listed->part->total};
    for (size_t at = 0; listing->columns[at]; at++)
        if (listing->columns[at] <= COLUMN_SHARE)
            line->cells[at] = cell_of(profile, &(struct listed){.row = &row}, listing->columns[at]);
}

static void fill(const void *context, size_t index, struct table_line *line) {
    const struct listing *listing = context;
    const struct listed *listed = &listing->lines.items[index];
    line->depth = listed->depth;
    if (listed->part) {
        fill_thread(listing, listed, line);
        return;
    }
    line->name = listed->row->name;
    line->tag = listing_tag(listed->row->kind);
    const struct metric_column *metric = listing->metrics;
    for (size_t at = 0; listing->columns[at]; at++) {
        line->cells[at] = listing->columns[at] == COLUMN_METRIC
                              ? metric_cell(listed->row, metric++)
                              : cell_of(listing->profile, listed, listing->columns[at]);
        if (listing->columns[at] == COLUMN_SELF)
            line->tag = listing_mixed_tag(listed->row->kind);
    }
}

void listing_add(struct listing *listing, struct listed line) {
    listing->failed |= !VECTOR_APPEND(listing->lines, line);
    if (listing->by_thread)
        VECTOR_EACH (part, line.row->threads)
            listing->failed |= !VECTOR_APPEND(
                listing->lines,
                (struct listed){.row = line.row, .part = part, .depth = line.depth + 1});
}

void listing_print(struct listing *listing, size_t width, FILE *out) {
    struct table table = {.title = listing->title,
                          .line_count = listing->lines.count,
                          .fill = fill,
                          .context = listing};
    const struct metric_column *metric = listing->metrics;
    for (size_t at = 0; listing->columns[at]; at++)
        table.headings[at] = listing->columns[at] == COLUMN_METRIC ? metric++->heading
                                                                   : headings[listing->columns[at]];
    table_print(&table, width, out);
    if (listing->failed)
        fprintf(out, "(%s: rows are missing, for want of memory)\n", listing->title);
    else
        table_print_rest(listing->hidden,
                         listing->hidden_s > 0 ? display_seconds(listing->hidden_s).text : NULL,
                         "report", out);
    VECTOR_FREE(listing->lines);
}
