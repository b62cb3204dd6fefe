#include "output/text/profile_csv.h"

#include "analysis/profile/profile_schema.h"
#include "analysis/spool/name_text.h"
#include "output/json/profile_leaves.h"
#include "support/compiler.h"
#include "support/display.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum figure {
    CALLS,
    TOTAL,
    SELF,
    MEAN,
    MIN,
    MAX,
    MEDIAN,
    P99,
    UNFINISHED,
    UNMATCHED,
    BYTES,
    LAST,
    RANKS,
    RANK_MIN,
    MIN_RANK,
    RANK_MAX,
    MAX_RANK,
    RANK,
    PID,
    THREAD,
    FIGURES
};

/* NAN and NULL stand for an empty field. */
struct line {
    const char *prefix, *table, *name, *kind;
    double index, parent;
    double figures[FIGURES];
    const char *text; /* the value, unless that is the number */
    double number;
    const struct row *row; /* for its metrics */
};

struct sheet {
    const struct profile *profile;
    struct row metrics; /* has one for each column after the fixed ones */
    FILE *out;
};

static bool find_metrics(struct row *columns, const struct profile *whole) {
    for (size_t table = 0; table < PROFILE_TABLES; table++)
        VECTOR_EACH (row, whole->tables[table].list)
            for (const struct metric *metric = row->metrics; metric; metric = metric->next)
                if (strcmp(metric->name, "unmatched") != 0 && strcmp(metric->name, "bytes") != 0 &&
                    strcmp(metric->name, "last") != 0 && !row_add_metric(columns, metric->name, 0))
                    return false;
    return true;
}

bool profile_print_csv_heading(const struct profile *whole, FILE *out) {
    fputs("table,name,kind,index,parent,calls,total,self,mean,min,max,median,p99,unfinished,"
          "unmatched,bytes,last,ranks,rank_min,min_rank,rank_max,max_rank,rank,pid,thread,value",
          out);
    struct row columns = {0};
    bool sound = find_metrics(&columns, whole);
    for (const struct metric *column = columns.metrics; column; column = column->next) {
        fputc(',', out);
        display_csv(out, column->name);
    }
    fputc('\n', out);
    row_free(&columns);
    return sound;
}

static double metric_or_nan(const struct row *row, const char *name) {
    const struct metric *metric = row_find_metric(row, name);
    return metric ? metric->value : NAN;
}

static void clear(double *figures) {
    for (size_t at = 0; at < FIGURES; at++)
        figures[at] = NAN;
}

static bool has_field(enum profile_table table, size_t offset) {
    for (const struct json_field *field = table_schemas[table].fields; field->key; field++)
        if (field->offset == offset)
            return true;
    return false;
}

#define FIELD_OR_NAN(member)                                                                       \
    (has_field(table, offsetof(struct row, member)) ? (double)row->member : NAN)

static void find_figures(const struct profile *profile, enum profile_table table,
                         const struct row *row, double *figures) {
    clear(figures);
    if (profile->rank_count == 1)
        figures[RANK] = profile->processes.items->identity.rank;
    figures[CALLS] = FIELD_OR_NAN(calls);
    figures[SELF] = table == PROFILE_GPU_SECTIONS ? NAN : FIELD_OR_NAN(self);
    figures[UNFINISHED] = FIELD_OR_NAN(unfinished);
    figures[BYTES] = metric_or_nan(row, "bytes");
    if (table != PROFILE_GPU_METRICS || row->kind == KIND_METRIC) {
        figures[table == PROFILE_MEMORY ? BYTES : TOTAL] = FIELD_OR_NAN(total);
        figures[MIN] = FIELD_OR_NAN(min);
        figures[MAX] = FIELD_OR_NAN(max);
        figures[MEAN] = has_field(table, offsetof(struct row, min)) ? row_mean(row) : NAN;
    }
    if (table == PROFILE_SECTIONS) {
        figures[MEDIAN] = row_quantile(row, 0.5);
        figures[P99] = row_quantile(row, 0.99);
        figures[UNMATCHED] = row_metric(row, "unmatched");
    }
    if (row->kind == KIND_COPY || row->kind == KIND_GPU_COPY || table == PROFILE_GPU_SECTIONS ||
        table == PROFILE_GPU_NODES)
        figures[BYTES] = row_metric(row, "bytes");
    if (table == PROFILE_COUNTERS)
        figures[LAST] = row_metric(row, "last");
    if (row->ranks.count && table_schemas[table].ranks) {
        figures[RANKS] = row->ranks.count;
        figures[RANK_MIN] = row->ranks.min;
        figures[MIN_RANK] = row->ranks.min_at;
        figures[RANK_MAX] = row->ranks.max;
        figures[MAX_RANK] = row->ranks.max_at;
    }
}

void csv_print_figure(double figure, FILE *out) {
    fputc(',', out);
    /* A spreadsheet would take "-inf" for a formula. */
    if (isfinite(figure))
        fprintf(out, figure == floor(figure) ? "%.17g" : "%.9g", figure);
}

static void print_line(const struct sheet *sheet, const struct line *line) {
    FILE *out = sheet->out;
    display_csv(out, display_format("%s%s", line->prefix ? line->prefix : "", line->table).text);
    fputc(',', out);
    display_csv(out, line->name);
    fprintf(out, ",%s", line->kind ? line->kind : "");
    csv_print_figure(line->index, out);
    csv_print_figure(line->parent, out);
    for (size_t at = 0; at < FIGURES; at++)
        csv_print_figure(line->figures[at], out);
    if (line->text) {
        fputc(',', out);
        display_csv(out, line->text);
    } else {
        csv_print_figure(line->number, out);
    }
    for (const struct metric *column = sheet->metrics.metrics; column; column = column->next)
        csv_print_figure(line->row ? metric_or_nan(line->row, column->name) : NAN, out);
    fputc('\n', out);
}

static struct line line_of(const struct sheet *sheet, const char *table, const char *name) {
    struct line line = {.table = table, .name = name, .index = NAN, .parent = NAN, .number = NAN};
    clear(line.figures);
    if (sheet->profile->rank_count == 1)
        line.figures[RANK] = sheet->profile->processes.items->identity.rank;
    return line;
}

static struct line line_of_row(const struct sheet *sheet, enum profile_table table,
                               const struct row *row) {
    struct line line = line_of(sheet, table_schemas[table].key, row->name);
    line.kind = row->kind ? text_of_kind(row->kind) : NULL;
    line.index = (double)(row - sheet->profile->tables[table].list.items);
    line.parent = row->parent == NO_ROW ? NAN : (double)row->parent;
    return line;
}

static void print_threads(const struct sheet *sheet, enum profile_table table,
                          const struct row *row) {
    VECTOR_EACH (part, row->threads) {
        const struct profile_thread *thread = &sheet->profile->threads.items[part->thread];
        struct line line = line_of_row(sheet, table, row);
        line.prefix = "thread_";
        line.text = thread->name;
        line.figures[CALLS] = (double)part->calls;
        line.figures[TOTAL] = part->total;
        line.figures[RANK] = thread->rank;
        line.figures[PID] = thread->pid;
        line.figures[THREAD] = thread->id;
        print_line(sheet, &line);
    }
}

static void print_laps(const struct sheet *sheet, const struct row *node) {
    const struct row *nodes = sheet->profile->tables[PROFILE_NODES].list.items;
    const struct lap_list *lists[] = {&node->laps->first, &node->laps->last, &node->laps->slowest};
    static const char *const kinds[] = {"first", "last", "slowest"};
    struct line line = line_of(sheet, "laps", profile_step_of(sheet->profile, node)->name);
    line.parent = (double)(node - nodes);
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        line.kind = kinds[list];
        for (size_t at = 0; at < lists[list]->count; at++) {
            line.index = (double)lists[list]->items[at].iteration;
            line.figures[TOTAL] = lists[list]->items[at].seconds;
            line.figures[RANK] = lists[list]->items[at].rank;
            print_line(sheet, &line);
        }
    }
}

static void print_by_rank(const struct sheet *sheet) {
    const struct profile *profile = sheet->profile;
    VECTOR_EACH (part, profile->by_rank.parts) {
        struct line line = line_of(sheet, "rank_run", "wall_s");
        line.number = part->wall_s;
        line.figures[RANK] = part->rank;
        if (!part->thread)
            print_line(sheet, &line);
    }
    VECTOR_EACH (cell, profile->by_rank.cells) {
        const struct rank_part *part = &profile->by_rank.parts.items[cell->part];
        if (cell->row >= profile->tables[cell->table].list.count)
            continue;
        struct line line =
            line_of_row(sheet, cell->table, &profile->tables[cell->table].list.items[cell->row]);
        line.prefix = part->thread ? "thread_" : "rank_";
        line.text = part->name;
        line.figures[RANK] = part->rank;
        line.figures[CALLS] = cell->table == PROFILE_MEMORY ? NAN : (double)cell->calls;
        line.figures[cell->table == PROFILE_MEMORY ? BYTES : TOTAL] = cell->total;
        if (part->thread) {
            line.figures[PID] = part->pid;
            line.figures[THREAD] = part->thread;
        } else if (cell->table == PROFILE_NODES || cell->table == PROFILE_FLAT) {
            line.figures[SELF] = cell->self;
        }
        print_line(sheet, &line);
    }
}

static void print_leaf(void *context, const struct json_leaf *leaf) {
    const struct sheet *sheet = context;
    struct line line = line_of(sheet, leaf->table, leaf->path);
    line.index = leaf->index;
    line.text = leaf->text;
    line.number = leaf->number;
    print_line(sheet, &line);
}

bool profile_print_csv(const struct profile *profile, const struct profile *whole, bool by_thread,
                       FILE *out) {
    struct sheet sheet = {.profile = profile, .out = out};
    bool sound = find_metrics(&sheet.metrics, whole);
    for (enum profile_table table = 0; sound && table < PROFILE_TABLES; table++) {
        VECTOR_EACH (row, profile->tables[table].list) {
            struct line line = line_of_row(&sheet, table, row);
            find_figures(profile, table, row, line.figures);
            line.row = row;
            line.text = row->value;
            print_line(&sheet, &line);
            if (by_thread || profile->threads.count > 1)
                print_threads(&sheet, table, row);
        }
    }
    VECTOR_EACH (node, profile->tables[PROFILE_NODES].list)
        if (node->laps)
            print_laps(&sheet, node);
    print_by_rank(&sheet);
    sound = sound && profile_each_leaf(profile, print_leaf, &sheet);
    row_free(&sheet.metrics);
    return sound;
}
