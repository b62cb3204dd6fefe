#include "analysis/compare/timed_rows.h"

#include "support/compiler.h"

#include <math.h>

enum {
    MOST_MATCHED = 64
};

static const enum profile_table timed_tables[] = {PROFILE_SECTIONS, PROFILE_FLAT,
                                                  PROFILE_ADDED_TIMES, PROFILE_GPU_KERNELS};

bool timed_rows_add(struct timed_rows *rows, const struct run_set *set) {
    VECTOR_EACH (run, set->runs)
        for (size_t at = 0; at < COUNT_OF(timed_tables); at++)
            VECTOR_EACH (row, run->tables[timed_tables[at]].list)
                if (profile_table_of(row->kind) == timed_tables[at] &&
                    !rows_get(&rows->names.tables[PROFILE_FLAT],
                              profile_text(&rows->names, row->name), row->kind, NO_ROW))
                    return false;
    return true;
}

/* The row that the node's time is counted in, or NULL. */
static const struct row *row_of_node(const struct timed_rows *rows, const struct profile *run,
                                     const struct row *node) {
    char *lap = profile_lap_name(run, node);
    const char *name = profile_find_text(&rows->names, lap ? lap : node->name);
    free(lap);
    return rows_find(timed_rows_of(rows), name, node->kind, NO_ROW);
}

/* A row that is called from several places passes its excess up in proportion. */
static void take_from_parents(const struct timed_rows *rows, const struct profile *run,
                              struct excess *excesses) {
    const struct row *first = timed_rows_of(rows)->list.items;
    const struct rows *nodes = &run->tables[PROFILE_NODES];
    VECTOR_EACH (node, nodes->list) {
        const struct row *child = node->parent == NO_ROW ? NULL : row_of_node(rows, run, node);
        if (!child || excesses[child - first].seconds <= 0)
            continue;
        const struct row *whole = profile_row_like(run, child);
        const struct row *parent = row_of_node(rows, run, &nodes->list.items[node->parent]);
        if (whole && whole->total > 0 && parent && parent != child)
            excesses[parent - first].own_s -=
                excesses[child - first].seconds * fmin(node->total / whole->total, 1);
    }
}

static int by_own(const void *left, const void *right) {
    double a = (*(struct excess *const *)left)->own_s;
    double b = (*(struct excess *const *)right)->own_s;
    return (a < b) - (a > b);
}

/* Nothing records what a section lies in or holds. Where it and another row have gained about the
 * same, the larger is taken to hold the smaller. */
static bool holds(const struct row *outer_row, const struct excess *outer,
                  const struct row *inner_row, const struct excess *inner) {
    bool is_outer_node = profile_table_of(outer_row->kind) == PROFILE_FLAT;
    bool is_inner_node = profile_table_of(inner_row->kind) == PROFILE_FLAT;
    double most_share = is_outer_node ? 0.9 : is_inner_node ? 1.02 : 1;
    return !(is_outer_node && is_inner_node) && inner->row_s < most_share * outer->row_s &&
           fabs(inner->own_s - outer->own_s) <= 0.2 * outer->own_s;
}

bool timed_rows_find_causes(const struct timed_rows *rows, const struct profile *run,
                            struct excess *excesses) {
    const struct row *items = timed_rows_of(rows)->list.items;
    size_t count = timed_rows_of(rows)->list.count;
    struct excess **largest = calloc(count + 1, sizeof *largest);
    if (!largest)
        return false;
    for (size_t at = 0; at < count; at++) {
        excesses[at].own_s = excesses[at].seconds;
        largest[at] = &excesses[at];
    }
    take_from_parents(rows, run, excesses);
    qsort(largest, count, sizeof *largest, by_own);
    count = count < MOST_MATCHED ? count : MOST_MATCHED;
    double held_s[MOST_MATCHED] = {0};
    for (size_t outer = 0; outer < count; outer++)
        for (size_t inner = 0; inner < count; inner++)
            if (holds(&items[largest[outer] - excesses], largest[outer],
                      &items[largest[inner] - excesses], largest[inner]))
                held_s[outer] = fmax(held_s[outer], largest[inner]->own_s);
    for (size_t at = 0; at < count; at++)
        largest[at]->own_s -= held_s[at];
    for (size_t at = 0; at < timed_rows_of(rows)->list.count; at++)
        excesses[at].own_s = fmax(excesses[at].own_s, 0);
    free(largest);
    return true;
}
