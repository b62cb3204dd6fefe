#include "output/text/scaling_table.h"

#include "analysis/spool/name_text.h"
#include "output/text/listing.h"
#include "output/text/profile_csv.h"
#include "support/compiler.h"

#include <math.h>

/* A row that loses less of the wall time is not listed. */
#define LEAST_LOSS_SHARE 0.01

enum {
    SHOWN_ROWS = 10,
    MOST_TIME_COLUMNS = 5,
    SHOWN_KEYS = 6
};

static const struct cell empty;

static struct cell share_cell(double share) {
    return isnan(share) ? empty : display_share(share, 1);
}

static void fill_point(const void *context, size_t index, struct table_line *line) {
    const struct scaling *scaling = context;
    const struct scaling_point *point = &scaling->points.items[index];
    line->name = point->path;
    line->cells[0] = display_format("%d", point->conditions.ranks);
    line->cells[1] = display_format("%d", point->conditions.threads);
    line->cells[2] = display_format("%g", point->size);
    line->cells[3] = display_format("%s%s", run_set_fastest(&point->set)->complete ? "" : ">=",
                                    display_seconds(point->wall.seconds).text);
    if (point->set.runs.count > 1) {
        line->cells[4] = display_format("%zu", point->set.runs.count);
        line->cells[5] = display_share(point->wall.noise_s, point->wall.seconds);
    }
    line->cells[6] = isnan(point->speed_up) ? empty : display_format("%.2f", point->speed_up);
    line->cells[7] = share_cell(point->efficiency);
}

static size_t time_columns(const struct scaling *scaling) {
    return scaling->points.count < MOST_TIME_COLUMNS ? scaling->points.count : MOST_TIME_COLUMNS;
}

/* The first point, and the last few. */
static size_t point_in_column(const struct scaling *scaling, size_t column) {
    return column ? scaling->points.count - time_columns(scaling) + column : 0;
}

static void fill_row(const void *context, size_t index, struct table_line *line) {
    const struct scaling *scaling = context;
    const struct scaling_row *row = &scaling->rows.items[index];
    line->name = row->named->name;
    line->tag = listing_mixed_tag(row->named->kind);
    for (size_t column = 0; column < time_columns(scaling); column++)
        line->cells[column] = display_seconds(row->seconds[point_in_column(scaling, column)]);
    line->cells[MOST_TIME_COLUMNS] = share_cell(row->efficiency);
    line->cells[MOST_TIME_COLUMNS + 1] = display_seconds(row->own_lost_s);
    line->cells[MOST_TIME_COLUMNS + 2] =
        isnan(row->stops_at) ? empty : display_format("%g", row->stops_at);
}

static void print_rows(const struct scaling *scaling, bool all, FILE *out) {
    size_t losing = 0;
    VECTOR_EACH (row, scaling->rows)
        losing += row->own_lost_s >= LEAST_LOSS_SHARE * scaling->last->wall.seconds;
    size_t shown = table_shown_of(all, losing, SHOWN_ROWS);
    struct table table = {.title = all ? "Rows" : "Rows that lose time",
                          .headings = {[MOST_TIME_COLUMNS] = "efficiency", "lost", "stops at"},
                          .line_count = all ? scaling->rows.count : shown,
                          .fill = fill_row,
                          .context = scaling};
    struct cell sizes[MOST_TIME_COLUMNS];
    for (size_t column = 0; column < time_columns(scaling); column++) {
        sizes[column] =
            display_format("at %g", scaling->points.items[point_in_column(scaling, column)].size);
        table.headings[column] = sizes[column].text;
    }
    table_print(&table, DISPLAY_COLUMNS, out);
    table_print_rest(losing - shown, NULL, NULL, out);
    fputc('\n', out);
    if (table.line_count)
        display_sentence(out,
                         "Lost is a row's own time beyond the ideal at size %g. It stops scaling "
                         "where its efficiency falls under %g%%.",
                         scaling->last->size, 100 * SCALING_GOOD_EFFICIENCY);
    else
        display_sentence(out, "No row loses %g%% of the wall time.", 100 * LEAST_LOSS_SHARE);
}

static void print_differences(const struct scaling *scaling, bool all, FILE *out) {
    size_t count = scaling->differing_keys.count;
    size_t shown = table_shown_of(all, count, SHOWN_KEYS);
    fputs(count ? "\nMetadata that differs, in the order of the runs\n" : "", out);
    for (size_t at = 0; at < shown; at++) {
        const char *key = scaling->differing_keys.items[at];
        fprintf(out, "%s:", display_label(key, 30).text);
        VECTOR_EACH (point, scaling->points) {
            const char *value = run_metadata(point->set.runs.items, key);
            fprintf(out, "%s %s", point == scaling->points.items ? "" : " |",
                    display_label(value ? value : "(not set)", 20).text);
        }
        fputc('\n', out);
    }
    table_print_rest(count - shown, NULL, NULL, out);
}

void scaling_print(const struct scaling *scaling, bool all, FILE *out) {
    display_sentence(out, "%s scaling: %s. The size is %s.", scaling->is_weak ? "Weak" : "Strong",
                     scaling->is_weak ? "the work grows with the size"
                                      : "every run does the same work; if not, add --weak",
                     scaling->size_key ? display_label(scaling->size_key, 30).text
                                       : "ranks times threads");
    VECTOR_EACH (point, scaling->points)
        if (point->shortfall)
            display_sentence(out, "The run of size %g in %s %s.", point->size,
                             display_label(point->path, 40).text, point->shortfall);
    table_print(&(struct table){.title = "Run",
                                .headings = {"ranks", "threads", "size", "wall time", "runs",
                                             "noise", "speed-up", "efficiency"},
                                .line_count = scaling->points.count,
                                .fill = fill_point,
                                .context = scaling},
                DISPLAY_COLUMNS, out);
    if (scaling->base != scaling->last)
        print_rows(scaling, all, out);
    print_differences(scaling, all, out);
}

/* `row` is NULL for the wall time. */
static void print_csv_line(const struct scaling *scaling, const struct scaling_point *point,
                           const struct scaling_row *row, FILE *out) {
    const struct scaling_point *first = scaling->points.items;
    double seconds = row ? row->seconds[point - first] : point->wall.seconds;
    double efficiency =
        row && scaling->base
            ? scaling_efficiency(scaling, point, fmax(row->seconds[scaling->base - first], 0),
                                 seconds)
            : point->efficiency;
    const double figures[] = {point->conditions.ranks,
                              point->conditions.threads,
                              point->size,
                              (double)point->set.runs.count,
                              seconds,
                              row ? NAN : point->wall.noise_s,
                              scaling->base ? efficiency * point->size / scaling->base->size : NAN,
                              efficiency,
                              row && point == scaling->last ? row->own_lost_s : NAN};
    display_csv(out, point->path);
    fputc(',', out);
    display_csv(out, row ? row->named->name : "wall time");
    fprintf(out, ",%s", row ? text_of_kind(row->named->kind) : "wall");
    for (size_t at = 0; at < COUNT_OF(figures); at++)
        csv_print_figure(figures[at], out);
    VECTOR_EACH (key, scaling->differing_keys) {
        const char *value = run_metadata(point->set.runs.items, *key);
        fputc(',', out);
        display_csv(out, value ? value : "");
    }
    fputc('\n', out);
}

void scaling_print_csv(const struct scaling *scaling, FILE *out) {
    fputs("path,name,kind,ranks,threads,size,runs,time_s,noise_s,speedup,efficiency,own_lost_s",
          out);
    VECTOR_EACH (key, scaling->differing_keys) {
        fputc(',', out);
        display_csv(out, *key);
    }
    fputc('\n', out);
    VECTOR_EACH (point, scaling->points)
        print_csv_line(scaling, point, NULL, out);
    VECTOR_EACH (row, scaling->rows)
        VECTOR_EACH (point, scaling->points)
            print_csv_line(scaling, point, row, out);
}
