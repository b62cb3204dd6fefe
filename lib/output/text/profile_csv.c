#include "output/text/profile_csv.h"

#include "analysis/profile/profile_schema.h"
#include "analysis/spool/name_text.h"
#include "support/display.h"

#include <inttypes.h>
#include <math.h>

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

void profile_print_csv_heading(FILE *out) {
    fputs("table,name,kind,index,parent,calls,total,self,mean,min,max,median,p99,unfinished,"
          "unmatched,bytes,last,ranks,rank_min,min_rank,rank_max,max_rank,rank,pid,thread,value\n",
          out);
}

/* NAN stands for an empty field. */
static void clear(double *figures) {
    for (size_t at = 0; at < FIGURES; at++)
        figures[at] = NAN;
}

static void find_figures(const struct profile *profile, enum profile_table table,
                         const struct row *row, double *figures) {
    clear(figures);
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
        figures[UNMATCHED] = (double)row->unmatched;
    }
    bool is_gpu_charge = table == PROFILE_GPU_SECTIONS || table == PROFILE_GPU_NODES;
    if (is_gpu_charge)
        figures[TOTAL] = row->total;
    if (row->kind == KIND_COPY || row->kind == KIND_GPU_COPY || is_gpu_charge)
        figures[BYTES] = (double)row->bytes;
    if (table == PROFILE_COUNTERS)
        figures[LAST] = row->last;
    if (row->ranks.count && table_schemas[table].ranks) {
        figures[RANKS] = row->ranks.count;
        figures[RANK_MIN] = row->ranks.min;
        figures[MIN_RANK] = row->ranks.min_at;
        figures[RANK_MAX] = row->ranks.max;
        figures[MAX_RANK] = row->ranks.max_at;
    }
}

static void print_line(const struct profile *profile, enum profile_table table,
                       const struct row *row, const double *figures, const char *value, FILE *out) {
    fprintf(out, "%s%s,", isnan(figures[THREAD]) ? "" : "thread_", table_schemas[table].key);
    display_csv(out, row->name);
    fprintf(out, ",%s,%td,", row->kind ? text_of_kind(row->kind) : "",
            row - profile->tables[table].list.items);
    if (row->parent != NO_ROW)
        fprintf(out, "%" PRIu32, row->parent);
    for (size_t at = 0; at < FIGURES; at++) {
        fputc(',', out);
        /* A spreadsheet would take "-inf" for a formula. */
        if (isfinite(figures[at]))
            fprintf(out, figures[at] == floor(figures[at]) ? "%.17g" : "%.9g", figures[at]);
    }
    fputc(',', out);
    display_csv(out, value ? value : "");
    fputc('\n', out);
}

static void print_threads(const struct profile *profile, enum profile_table table,
                          const struct row *row, FILE *out) {
    VECTOR_EACH (part, row->threads) {
        const struct profile_thread *thread = &profile->threads.items[part->thread];
        double figures[FIGURES];
        clear(figures);
        figures[CALLS] = (double)part->calls;
        figures[TOTAL] = part->total;
        figures[RANK] = thread->rank;
        figures[PID] = thread->pid;
        figures[THREAD] = thread->id;
        print_line(profile, table, row, figures, thread->name, out);
    }
}

void profile_print_csv(const struct profile *profile, bool by_thread, FILE *out) {
    for (enum profile_table table = 0; table < PROFILE_TABLES; table++) {
        VECTOR_EACH (row, profile->tables[table].list) {
            double figures[FIGURES];
            find_figures(profile, table, row, figures);
            print_line(profile, table, row, figures, row->value, out);
            if (by_thread)
                print_threads(profile, table, row, out);
        }
    }
}
