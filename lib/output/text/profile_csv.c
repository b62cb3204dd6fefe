#include "output/text/profile_csv.h"

#include "analysis/profile/profile_schema.h"
#include "analysis/spool/name_text.h"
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

/* NAN stands for an empty field. */
static void clear(double *figures) {
    for (size_t at = 0; at < FIGURES; at++)
        figures[at] = NAN;
}

static void find_figures(const struct profile *profile, enum profile_table table,
                         const struct row *row, double *figures) {
    clear(figures);
    figures[BYTES] = metric_or_nan(row, "bytes");
    if (profile->rank_count == 1)
        figures[RANK] = profile->processes.items->identity.rank;
    if (table == PROFILE_MEMORY)
        figures[BYTES] = row->total;
    else if (table != PROFILE_METADATA)
        figures[CALLS] = (double)row->calls;
    if (table <= PROFILE_ADDED_TIMES || table == PROFILE_COUNTERS || table == PROFILE_GPU_KERNELS ||
        row->kind == KIND_METRIC) {
        figures[TOTAL] = row->total;
        figures[MEAN] = row_mean(row);
        figures[MIN] = row->min;
        figures[MAX] = row->max;
    }
    if (table <= PROFILE_FLAT)
        figures[UNFINISHED] = (double)row->unfinished;
    if (table == PROFILE_NODES || table == PROFILE_FLAT || table == PROFILE_GPU_NODES)
        figures[SELF] = row->self;
    if (table == PROFILE_SECTIONS) {
        figures[MEDIAN] = row_quantile(row, 0.5);
        figures[P99] = row_quantile(row, 0.99);
        figures[UNMATCHED] = row_metric(row, "unmatched");
    }
    bool is_gpu_charge = table == PROFILE_GPU_SECTIONS || table == PROFILE_GPU_NODES;
    if (is_gpu_charge)
        figures[TOTAL] = row->total;
    if (row->kind == KIND_COPY || row->kind == KIND_GPU_COPY || is_gpu_charge)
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

static void print_figure(double figure, FILE *out) {
    fputc(',', out);
    /* A spreadsheet would take "-inf" for a formula. */
    if (isfinite(figure))
        fprintf(out, figure == floor(figure) ? "%.17g" : "%.9g", figure);
}

static void print_line(const struct sheet *sheet, enum profile_table table, const struct row *row,
                       const double *figures, const char *value) {
    FILE *out = sheet->out;
    bool is_thread = !isnan(figures[THREAD]);
    fprintf(out, "%s%s,", is_thread ? "thread_" : "", table_schemas[table].key);
    display_csv(out, row->name);
    fprintf(out, ",%s,%td,", row->kind ? text_of_kind(row->kind) : "",
            row - sheet->profile->tables[table].list.items);
    if (row->parent != NO_ROW)
        fprintf(out, "%" PRIu32, row->parent);
    for (size_t at = 0; at < FIGURES; at++)
        print_figure(figures[at], out);
    fputc(',', out);
    display_csv(out, value ? value : "");
    for (const struct metric *column = sheet->metrics.metrics; column; column = column->next)
        print_figure(is_thread ? NAN : metric_or_nan(row, column->name), out);
    fputc('\n', out);
}

static void print_threads(const struct sheet *sheet, enum profile_table table,
                          const struct row *row) {
    VECTOR_EACH (part, row->threads) {
        const struct profile_thread *thread = &sheet->profile->threads.items[part->thread];
        double figures[FIGURES];
        clear(figures);
        figures[CALLS] = (double)part->calls;
        figures[TOTAL] = part->total;
        figures[RANK] = thread->rank;
        figures[PID] = thread->pid;
        figures[THREAD] = thread->id;
        print_line(sheet, table, row, figures, thread->name);
    }
}

bool profile_print_csv(const struct profile *profile, const struct profile *whole, bool by_thread,
                       FILE *out) {
    struct sheet sheet = {.profile = profile, .out = out};
    bool sound = find_metrics(&sheet.metrics, whole);
    for (enum profile_table table = 0; sound && table < PROFILE_TABLES; table++) {
        VECTOR_EACH (row, profile->tables[table].list) {
            double figures[FIGURES];
            find_figures(profile, table, row, figures);
            print_line(&sheet, table, row, figures, row->value);
            if (by_thread)
                print_threads(&sheet, table, row);
        }
    }
    row_free(&sheet.metrics);
    return sound;
}
