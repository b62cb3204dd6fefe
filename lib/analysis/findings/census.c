#include "analysis/findings/census.h"

#include "analysis/findings/starved.h"
#include "support/compiler.h"

#include <string.h>

/* Of a rank's time outside MPI. */
static const double LARGE_SHARE = 0.2;

enum {
    MOST_TIMES = 100, /* of a rank; only sections that overlap can have more */
    MOST_LARGE_ROWS = 32,
    MOST_FUNCTIONS = 32,
};

static const enum profile_table timed_tables[] = {PROFILE_FLAT, PROFILE_SECTIONS,
                                                  PROFILE_ADDED_TIMES};

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool starts_with_any(const char *text, const char *const *starts) {
    while (*starts && !starts_with(text, *starts))
        starts++;
    return *starts;
}

static void add_mpi_row(struct census_rank *rank, const struct row *row) {
    static const char *const others[] = {"MPI_File_",       "MPI_Comm_",        "MPI_Cart_",
                                         "MPI_Dist_graph_", "MPI_Graph_",       "MPI_Intercomm_",
                                         "MPI_Win_create",  "MPI_Win_allocate", NULL};
    rank->mpi_calls += mpi_is_poll(row->name) ? 0 : (double)row->calls;
    rank->mpi_other_s += starts_with_any(row->name, others) ? row->total : 0;
}

/* NO_ROW without memory. */
static uint32_t row_number(struct census *census, const struct row *row) {
    const char *name = texts_get(&census->texts, row->name);
    const struct row *known = name ? rows_get(&census->rows, name, row->kind, NO_ROW) : NULL;
    if (known && VECTOR_EXTEND(census->row_groups, census->rows.list.count))
        return (uint32_t)(known - census->rows.list.items);
    census->failed = true;
    return NO_ROW;
}

struct large_rows {
    uint32_t rows[MOST_LARGE_ROWS];
    size_t count;
};

/* Two have different jobs if each spends much of its time in a row that the other never enters. A
 * rank that has a task on top of the common work is like the rest, and holds them up. */
static bool is_like(const struct census *census, uint32_t group, const struct profile *profile,
                    const struct large_rows *large) {
    if (strcmp(census->groups.items[group].program, profile->processes.items->identity.program) !=
        0)
        return false;
    bool has_own_row = false;
    for (size_t at = 0; at < large->count; at++)
        has_own_row |= !(census->row_groups.items[large->rows[at]] >> group & 1);
    VECTOR_EACH (row, census->groups.items[group].large_rows)
        if (has_own_row && !profile_row_like(profile, &census->rows.list.items[*row]))
            return false;
    return true;
}

static void add_large_rows(struct census *census, struct rank_group *group,
                           const struct large_rows *large) {
    for (size_t at = 0; at < large->count && group->large_rows.count < MOST_LARGE_ROWS; at++) {
        bool is_known = false;
        VECTOR_EACH (row, group->large_rows)
            is_known |= *row == large->rows[at];
        census->failed |= !is_known && !VECTOR_APPEND(group->large_rows, large->rows[at]);
    }
}

/* Notes every row of the rank as one that its group has. */
static void add_rows_to_group(struct census *census, uint32_t group,
                              const struct profile *profile) {
    for (size_t i = 0; i < COUNT_OF(timed_tables); i++) {
        VECTOR_EACH (row, profile->tables[timed_tables[i]].list) {
            uint32_t number = row->kind == KIND_MPI ? NO_ROW : row_number(census, row);
            if (number != NO_ROW)
                census->row_groups.items[number] |= (uint64_t)1 << group;
        }
    }
}

static uint32_t find_group(struct census *census, const struct profile *profile,
                           const struct large_rows *large) {
    uint32_t group = 0;
    while (group < census->groups.count && !is_like(census, group, profile, large))
        group++;
    if (group == MOST_GROUPS)
        return group;
    bool is_new = group == census->groups.count;
    if (is_new) {
        const char *program = texts_get(&census->texts, profile->processes.items->identity.program);
        if (!program || !VECTOR_EXTEND(census->groups, group + 1)) {
            census->failed = true;
            return MOST_GROUPS;
        }
        census->groups.items[group].program = program;
    }
    /* Most ranks bring no new large row, and then their other rows are not looked up. */
    size_t known = census->groups.items[group].large_rows.count;
    add_large_rows(census, &census->groups.items[group], large);
    if (is_new || census->groups.items[group].large_rows.count > known)
        add_rows_to_group(census, group, profile);
    return group;
}

/* Returns how many were added. */
static uint32_t add_time(struct census *census, uint32_t row, double seconds) {
    bool added =
        row != NO_ROW && VECTOR_APPEND(census->times, (struct row_time){row, (float)seconds});
    census->failed |= !added;
    return added;
}

static void add_row(struct census *census, struct census_rank *rank, const struct row *row,
                    struct large_rows *large) {
    /* MPI_Init can take most of a short run. */
    double noticeable_s = NOTICEABLE_SHARE * (rank->has_mpi ? rank->mpi.run_s : rank->wall_s);
    double work_s = rank->has_mpi ? mpi_useful_seconds(&rank->mpi) : rank->wall_s;
    if (row->total < noticeable_s)
        return;
    uint32_t number = row_number(census, row);
    bool has_self = row->kind != KIND_SECTION && row->kind != KIND_ADDED_TIME;
    double seconds = has_self ? row_elapsed_self(row) : row_elapsed(row);
    if (number == NO_ROW)
        return;
    if (row_elapsed(row) >= LARGE_SHARE * work_s && large->count < MOST_LARGE_ROWS)
        large->rows[large->count++] = number;
    if (seconds >= noticeable_s && rank->time_count < MOST_TIMES)
        rank->time_count += add_time(census, number, seconds);
}

static void add_functions(struct census *census, struct census_rank *rank,
                          const struct profile *profile) {
    VECTOR_EACH (row, profile->tables[PROFILE_FUNCTIONS].list) {
        rank->sampled_s += (float)row->total;
        rank->sample_s = row->calls ? (float)row_mean(row) : rank->sample_s;
        if (row->total >= NOTICEABLE_SHARE * rank->wall_s && rank->function_count < MOST_FUNCTIONS)
            rank->function_count += add_time(census, row_number(census, row), row->total);
    }
}

void census_add_rank(struct census *census, const struct profile *profile) {
    struct census_rank *rank = VECTOR_PUSH(census->ranks);
    census->failed |= !rank;
    if (!rank)
        return;
    *rank = (struct census_rank){
        .rank = profile->processes.items->identity.rank,
        .first_time = (uint32_t)census->times.count,
        .is_complete = true,
        .has_mpi = profile->mpi.ranks.count == 1,
        .wall_s = profile->wall_s,
    };
    VECTOR_EACH (process, profile->processes) {
        rank->is_complete &= process->complete || process->identity.forked;
        rank->is_starved |= process_is_starved(process);
        rank->cpu_s += (float)(process->cpu.user_s + process->cpu.system_s);
        rank->cpu_wait_s += (float)process->cpu.wait_s;
    }
    if (rank->has_mpi)
        rank->mpi = *profile->mpi.ranks.items;
    struct large_rows large = {.count = 0};
    for (size_t i = 0; i < COUNT_OF(timed_tables); i++) {
        VECTOR_EACH (row, profile->tables[timed_tables[i]].list) {
            if (row->kind == KIND_MPI)
                add_mpi_row(rank, row);
            else
                add_row(census, rank, row, &large);
        }
    }
    add_functions(census, rank, profile);
    rank->group = find_group(census, profile, &large);
    census->failed |= !slowdown_add_rank(&census->slowdowns, &census->texts, profile);
}

void census_free(struct census *census) {
    VECTOR_EACH (group, census->groups)
        VECTOR_FREE(group->large_rows);
    VECTOR_FREE(census->groups);
    VECTOR_FREE(census->row_groups);
    VECTOR_FREE(census->ranks);
    VECTOR_FREE(census->times);
    VECTOR_FREE(census->slowdowns);
    rows_free(&census->rows);
    texts_free(&census->texts);
}
