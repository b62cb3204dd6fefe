#include "output/text/series_table.h"

#include "analysis/findings/trend.h"
#include "support/compiler.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    CHART_COLUMNS = 20,
    /* What the short report needs of a series to show it, and how many of a sort it shows. */
    LEAST_POINTS = 8,
    SHOWN_OF_A_SORT = 3
};

static const double LEAST_SHARE = 0.02;
static const double LEAST_CPU_WAIT = 0.1;
static const double LEAST_MEMORY_GROWTH = 1.03;

/* In the order of the table. */
enum sort {
    SORT_LAPS,
    SORT_CALLS,
    SORT_COUNTERS,
    SORT_MEMORY,
    SORT_PROCESS
};

struct chart {
    const struct series *series;
    enum sort sort;
    double size;
    bool is_pace;
};

struct charts {
    const struct profile *profile;
    VECTOR(struct chart) list;
};

static struct cell figure_cell(const struct series *series, double value) {
    const char *unit = series_unit(series);
    return strcmp(unit, "s") == 0       ? display_seconds(value)
           : strcmp(unit, "bytes") == 0 ? display_bytes(value)
           : strcmp(unit, "share") == 0 ? display_format("%.0f%%", 100 * value)
                                        : display_format("%g", value);
}

/* Columns over time span the wall time, so that such charts line up. NAN for one with no data. */
static void find_columns(const struct series *series, double wall_s, double *columns) {
    double points = series->kind == KIND_LAP ? (double)series->length
                                             : fmin(ceil(wall_s / series->width), SERIES_POINTS);
    size_t span = points > (double)series->length ? (size_t)points : series->length;
    for (size_t column = 0; column < CHART_COLUMNS; column++) {
        struct point sum = {0};
        size_t at = column * span / CHART_COLUMNS;
        do
            point_add(&sum, &series->points[at]);
        while (++at < (column + 1) * span / CHART_COLUMNS);
        columns[column] = point_mean(&sum);
    }
}

/* Bars rise from zero, so that noise looks like what it is. A counter's zero means nothing. */
static struct cell chart_cell(const struct series *series, double wall_s) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double columns[CHART_COLUMNS];
    find_columns(series, wall_s, columns);
    double low = series->kind == KIND_COUNTER ? INFINITY : 0;
    double high = strcmp(series_unit(series), "share") == 0 ? 1 : -INFINITY;
    for (size_t at = 0; at < CHART_COLUMNS; at++) {
        low = fmin(low, columns[at]);
        high = fmax(high, columns[at]);
    }
    struct cell cell = {""};
    char *end = cell.text;
    for (size_t at = 0; at < CHART_COLUMNS; at++) {
        double height = high > low ? (columns[at] - low) / (high - low) : 0;
        size_t bar = (size_t)fmin(fmax(height * 7 + 0.5, 0), 7);
        end = stpcpy(end, isnan(columns[at]) ? " " : bars[bar]);
    }
    return cell;
}

static const char *tag_of(const struct chart *chart) {
    static const char *const tags[] = {"lap", "call", "counter", "memory", NULL};
    return chart->is_pace ? "call to call" : tags[chart->sort];
}

static void fill(const void *context, size_t index, struct table_line *line) {
    const struct charts *charts = context;
    const struct chart *chart = &charts->list.items[index];
    const struct series *series = chart->series;
    double first = NAN;
    double last = NAN;
    double most = NAN;
    /* A point that holds a call of only some ranks is no mean of ranks. */
    double least_count = 0;
    for (size_t at = 0; series_is_timed(series) && at < series->length; at++)
        least_count = fmax(least_count, fmin(series->points[at].count, series->ranks));
    for (size_t at = 0; at < series->length; at++) {
        double mean =
            series->points[at].count < least_count ? NAN : point_mean(&series->points[at]);
        first = isnan(first) ? mean : first;
        last = isnan(mean) ? last : mean;
        most = fmax(most, mean);
    }
    uint64_t period = trend_spike_period(series);
    line->name = series->name;
    line->tag = tag_of(chart);
    line->cells[0] = figure_cell(series, first);
    line->cells[1] = chart_cell(series, charts->profile->wall_s);
    line->cells[2] = figure_cell(series, last);
    line->cells[3] = figure_cell(series, most);
    if (series->ranks < charts->profile->rank_count)
        line->cells[4] = display_count((uint64_t)series->ranks);
    if (period)
        line->cells[5] = display_format("every %" PRIu64 " laps", period);
}

static struct chart chart_of(const struct series *series) {
    enum sort sort = series->kind == KIND_LAP       ? SORT_LAPS
                     : series_is_timed(series)      ? SORT_CALLS
                     : series->kind == KIND_COUNTER ? SORT_COUNTERS
                     : series->kind == KIND_SPACE   ? SORT_MEMORY
                                                    : SORT_PROCESS;
    struct point whole = series_whole(series);
    return (struct chart){series, sort, sort == SORT_COUNTERS ? whole.count : whole.sum, false};
}

/* Every program's memory grows as it sets up, and many free it at the very end. */
static bool keeps_growing(const struct series *series) {
    const struct point *points = series->points;
    size_t end = series->length - 2;
    while (end && points[end].count == 0)
        end--;
    return point_mean(&points[end]) >= LEAST_MEMORY_GROWTH * point_mean(&points[end * 3 / 4]) &&
           point_mean(&points[end * 3 / 4]) >= LEAST_MEMORY_GROWTH * point_mean(&points[end / 2]);
}

static bool is_notable(const struct profile *profile, const struct chart *chart) {
    const struct series *series = chart->series;
    struct point whole = series_whole(series);
    if (series_filled(series) < LEAST_POINTS)
        return false;
    if (strcmp(series_unit(series), "share") == 0)
        return point_mean(&whole) >= LEAST_CPU_WAIT;
    if (series->kind == KIND_PROCESS)
        return keeps_growing(series);
    return !series_is_timed(series) || whole.sum >= LEAST_SHARE * profile->summed_wall_s;
}

static int by_sort_and_size(const void *left, const void *right) {
    const struct chart *a = left;
    const struct chart *b = right;
    if (a->sort != b->sort || a->is_pace != b->is_pace)
        return a->sort != b->sort ? (int)a->sort - (int)b->sort : b->is_pace - a->is_pace;
    return a->size != b->size ? (a->size < b->size ? 1 : -1) : (a->series > b->series ? 1 : -1);
}

void series_print_table(const struct page *page) {
    const struct profile *profile = page->profile;
    struct charts charts = {.profile = profile};
    if (!profile->series.count || !VECTOR_EXTEND(charts.list, profile->series.count + 1))
        return;
    struct chart *items = charts.list.items;
    size_t count = 0;
    struct series pace;
    if (trend_pace(profile, &pace))
        items[count++] = (struct chart){&pace, SORT_CALLS, 0, true};
    VECTOR_EACH (series, profile->series) {
        items[count] = chart_of(series);
        count += page->view.all || is_notable(profile, &items[count]);
    }
    qsort(items, count, sizeof *items, by_sort_and_size);
    size_t shown[SORT_PROCESS + 1] = {0};
    charts.list.count = 0;
    for (size_t at = 0; at < count; at++)
        if (page->view.all || shown[items[at].sort]++ < SHOWN_OF_A_SORT)
            items[charts.list.count++] = items[at];
    struct table table = {page_is_merged(page) ? "Over the run, mean of ranks" : "Over the run",
                          {"at first", "chart", "at last", "highest", "ranks", "a spike"},
                          charts.list.count,
                          fill,
                          &charts};
    table_print(&table, page->view.width, page->out);
    VECTOR_FREE(charts.list);
}
