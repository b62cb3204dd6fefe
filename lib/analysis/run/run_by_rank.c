#include "analysis/run/run_by_rank.h"

#include "analysis/profile/profile_schema.h"
#include "support/message.h"
#include "support/numbers.h"

#include <math.h>

enum {
    MOST_CELLS = 200000,                /* about 6 MB of JSON */
    MOST_CELLS_WHILE_READING = 1000000, /* 40 MB */
    LEAST_ROWS = 6,
    UNEVENNESS_WEIGHT = 10, /* over a row's size */
};

/* What is known of a row so far. */
struct tally {
    size_t cell_count;
    double sum, worth;
    struct spread ranks;
    uint32_t place_in_whole;
    bool is_left_out;
};

/* The whole run's rows are not known until the end, so cells refer to rows of `seen` until then. */
struct collector {
    struct profile seen;
    VECTOR(struct tally) tallies[PROFILE_TABLES]; /* one for each row of `seen` */
    struct rank_rows rows;
    VECTOR(uint32_t) places[PROFILE_TABLES]; /* of one rank's rows in `seen` */
    size_t rank_count, prune_at;
    bool failed;
};

struct candidate {
    struct tally *tally;
    size_t order;
};

static bool is_kept_by_rank(enum profile_table table) {
    return table_schemas[table].ranks || table == PROFILE_COUNTERS || table == PROFILE_MARKS;
}

static enum profile_table table_of_parents(enum profile_table table) {
    return table_schemas[table].has_nodes ? PROFILE_NODES : table;
}

static int by_worth(const void *left, const void *right) {
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->tally->worth != b->tally->worth)
        return a->tally->worth < b->tally->worth ? 1 : -1;
    return a->order < b->order ? -1 : 1;
}

/* A parent is worth at least as much as its children, so what is kept is a tree. */
static void find_worth(struct collector *collector, enum profile_table table) {
    bool is_time = table_schemas[table].ranks && table != PROFILE_MEMORY;
    VECTOR_EACH (tally, collector->tallies[table]) {
        double mean = tally->sum / (double)collector->rank_count;
        double least = (size_t)tally->ranks.count < collector->rank_count ? 0 : tally->ranks.min;
        double gap = fmax(tally->ranks.max - mean, mean - least);
        tally->worth = is_time ? fmax(mean + UNEVENNESS_WEIGHT * gap, 0) : 0;
    }
    struct tally *tallies = collector->tallies[table].items;
    for (size_t at = collector->tallies[table].count; at-- > 0;) {
        uint32_t parent = collector->seen.tables[table].list.items[at].parent;
        if (parent != NO_ROW && table_of_parents(table) == table)
            tallies[parent].worth = fmax(tallies[parent].worth, tallies[at].worth);
    }
}

static void prune(struct collector *collector, size_t most_cells) {
    VECTOR(struct candidate) candidates = {0};
    size_t order = 0;
    for (enum profile_table table = 0; table < PROFILE_TABLES; table++) {
        find_worth(collector, table);
        VECTOR_EACH (tally, collector->tallies[table])
            if (!tally->is_left_out)
                collector->failed |= !VECTOR_APPEND(candidates, (struct candidate){tally, order++});
    }
    if (candidates.count)
        qsort(candidates.items, candidates.count, sizeof *candidates.items, by_worth);
    size_t cells = 0;
    for (size_t at = 0; at < candidates.count; at++) {
        cells += candidates.items[at].tally->cell_count;
        candidates.items[at].tally->is_left_out = cells > most_cells && at >= LEAST_ROWS;
    }
    VECTOR_FREE(candidates);
    struct rank_rows *rows = &collector->rows;
    size_t kept = 0;
    VECTOR_EACH (cell, rows->cells)
        if (!collector->tallies[cell->table].items[cell->row].is_left_out)
            rows->cells.items[kept++] = *cell;
    rows->is_cut |= kept < rows->cells.count;
    rows->cells.count = kept;
}

static bool add_cell(struct collector *collector, struct tally *tally, size_t part,
                     struct rank_cell cell) {
    cell.part = part & 0x7ffffff;
    tally->cell_count++;
    return VECTOR_APPEND(collector->rows.cells, cell);
}

static bool add_table(struct collector *collector, const struct profile *rank,
                      enum profile_table table, size_t part) {
    struct rows *rows = &collector->seen.tables[table];
    if (!VECTOR_EXTEND(collector->places[table], rank->tables[table].list.count))
        return false;
    uint32_t *place = collector->places[table].items;
    const uint32_t *parents = collector->places[table_of_parents(table)].items;
    VECTOR_EACH (row, rank->tables[table].list) {
        const struct row *seen =
            rows_get(rows, profile_text(&collector->seen, row->name), row->kind,
                     row->parent == NO_ROW ? NO_ROW : parents[row->parent]);
        if (!seen || !VECTOR_EXTEND(collector->tallies[table], rows->list.count))
            return false;
        uint32_t index = *place++ = (uint32_t)(seen - rows->list.items);
        struct tally *tally = &collector->tallies[table].items[index];
        if (tally->is_left_out)
            continue;
        tally->sum += row_elapsed(row);
        spread_add(&tally->ranks, 0, row_elapsed(row));
        struct rank_cell cell = {
            0, table & 31, index, row->calls, row->total, row->self, row_metric(row, "overlap_s")};
        if (!add_cell(collector, tally, part, cell))
            return false;
        for (size_t at = 0; rank->threads.count > 1 && at < row->threads.count; at++) {
            const struct thread_part *own = &row->threads.items[at];
            cell = (struct rank_cell){0, table & 31, index, own->calls, own->total, 0, 0};
            if (!add_cell(collector, tally, part + 1 + own->thread, cell))
                return false;
        }
    }
    return true;
}

static int by_part(const void *left, const void *right) {
    const struct rank_cell *a = left;
    const struct rank_cell *b = right;
    int order = a->part != b->part ? (int)a->part - (int)b->part : (int)a->table - (int)b->table;
    return order ? order : COMPARE(a->row, b->row);
}

static bool add_rank(struct collector *collector, const struct profile *rank) {
    struct rank_rows *rows = &collector->rows;
    size_t part = rows->parts.count;
    size_t first_cell = rows->cells.count;
    size_t threads = rank->threads.count > 1 ? rank->threads.count : 0;
    if (!VECTOR_EXTEND(rows->parts, part + 1 + threads))
        return false;
    int32_t number = rank->processes.items->identity.rank;
    rows->parts.items[part] = (struct rank_part){.rank = number, .wall_s = rank->wall_s};
    for (size_t at = 0; at < threads; at++) {
        const struct profile_thread *thread = &rank->threads.items[at];
        const char *name = profile_text(&collector->seen, thread->name);
        rows->parts.items[part + 1 + at] = (struct rank_part){number, thread->id ? thread->id : 1,
                                                              thread->pid, name, rank->wall_s};
        if (!name)
            return false;
    }
    for (enum profile_table table = 0; table < PROFILE_TABLES; table++)
        if (is_kept_by_rank(table) && !add_table(collector, rank, table, part))
            return false;
    if (threads && rows->cells.count > first_cell)
        qsort(rows->cells.items + first_cell, rows->cells.count - first_cell,
              sizeof *rows->cells.items, by_part);
    collector->rank_count++;
    return true;
}

static void see_rank(void *context, const struct profile *rank) {
    struct collector *collector = context;
    if (collector->failed || rank->rank_count > 1)
        return;
    collector->failed = !add_rank(collector, rank);
    if (collector->rows.cells.count > collector->prune_at) {
        prune(collector, MOST_CELLS_WHILE_READING / 2);
        /* The least number of rows can be over the limit by itself. */
        if (collector->rows.cells.count > collector->prune_at / 4 * 3)
            collector->prune_at *= 2;
    }
}

/* Makes the cells refer to the rows of `whole`, and gives them to it. */
static bool hand_over(struct collector *collector, struct profile *whole) {
    for (enum profile_table table = 0; table < PROFILE_TABLES; table++) {
        struct tally *tallies = collector->tallies[table].items;
        const struct tally *parents = collector->tallies[table_of_parents(table)].items;
        for (size_t at = 0; at < collector->tallies[table].count; at++) {
            const struct row *seen = &collector->seen.tables[table].list.items[at];
            const struct row *row =
                rows_find(&whole->tables[table], profile_find_text(whole, seen->name), seen->kind,
                          seen->parent == NO_ROW ? NO_ROW : parents[seen->parent].place_in_whole);
            tallies[at].place_in_whole =
                row ? (uint32_t)(row - whole->tables[table].list.items) : NO_ROW;
        }
    }
    VECTOR_EACH (cell, collector->rows.cells)
        cell->row = collector->tallies[cell->table].items[cell->row].place_in_whole;
    VECTOR_EACH (part, collector->rows.parts)
        if (part->name && !(part->name = profile_text(whole, part->name)))
            return false;
    struct rank_rows earlier = whole->by_rank;
    whole->by_rank = collector->rows;
    collector->rows = earlier;
    return true;
}

bool run_read_by_rank(struct profile *profile, struct run *run, bool keeps_all) {
    struct collector collector = {.prune_at = keeps_all ? SIZE_MAX : MOST_CELLS_WHILE_READING};
    bool read = run_read_profile(profile, run,
                                 (struct run_reading){.see_rank = see_rank, .context = &collector});
    if (read && !keeps_all && collector.rows.cells.count > MOST_CELLS)
        prune(&collector, MOST_CELLS);
    if (read && (collector.failed || (collector.rank_count && !hand_over(&collector, profile)))) {
        message("not enough memory for the figures of each rank. Read the run where there is more");
        profile_free(profile);
        read = false;
    }
    profile_free(&collector.seen);
    VECTOR_FREE(collector.rows.parts);
    VECTOR_FREE(collector.rows.cells);
    for (size_t table = 0; table < PROFILE_TABLES; table++) {
        VECTOR_FREE(collector.places[table]);
        VECTOR_FREE(collector.tallies[table]);
    }
    return read;
}
