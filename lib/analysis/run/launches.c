#include "analysis/run/launches.h"

#include "format/file_names.h"
#include "support/display.h"
#include "support/hash.h"
#include "support/numbers.h"

#include <string.h>

/* What one rank did in one launch: a program, with its children and helpers. */
struct turn {
    struct found_file *files;
    size_t count, measured;
    const struct process *main; /* the first that is no helper; else the first */
    uint64_t program;
    int64_t start_ns, end_ns;
    size_t launch; /* from 1; 0 until it has one */
};

struct launch {
    uint64_t program;
    int32_t ranks, last_rank;
    int64_t start_ns, end_ns;
    size_t number;
};

struct sorting {
    struct map annotated; /* the programs that have made an event */
    VECTOR(struct turn) turns;
    VECTOR(struct launch) launches;
};

static uint64_t program_of(const struct process *process) {
    return hash_text(process->identity.program, 0);
}

/* Such as a gzip after the program, which is recorded only for its CPU time. */
static bool is_helper(const struct sorting *sorting, const struct process *process) {
    return sorting->annotated.count && !map_get(&sorting->annotated, program_of(process));
}

static int64_t end_of(const struct found_file *file) {
    struct process process = file->process;
    struct spool spool = {0};
    if (path_ends_with(file->path, SPOOL_ENDING) && spool_open(&spool, file->path))
        process_from_spool(&process, &spool, spool.last_tick);
    spool_close(&spool);
    return process.complete || process.liveness != LIVENESS_ALIVE ? process.end_unix_ns : INT64_MAX;
}

/* It opens spools, so it is asked only where a rank has several processes. */
static int64_t end_of_turn(struct turn *turn) {
    for (; turn->measured < turn->count; turn->measured++) {
        int64_t end_ns = end_of(&turn->files[turn->measured]);
        turn->end_ns = end_ns > turn->end_ns ? end_ns : turn->end_ns;
    }
    return turn->end_ns;
}

/* On one host, a parent comes before its children. */
static bool continues(const struct sorting *sorting, struct turn *turn,
                      const struct process *process) {
    const struct identity *last = &turn->files[turn->count - 1].process.identity;
    const struct identity *next = &process->identity;
    return last->rank == next->rank && strcmp(last->host, next->host) == 0 &&
           ((last->pid == next->pid && last->birth == next->birth) || next->forked ||
            is_helper(sorting, process) || is_helper(sorting, turn->main) ||
            process->start_unix_ns < end_of_turn(turn));
}

static bool find_turns(struct sorting *sorting, struct found_file *files, size_t count) {
    for (const struct found_file *file = files; file < files + count; file++)
        if ((file->process.threads || !file->process.complete) &&
            !map_put(&sorting->annotated, program_of(&file->process), true))
            return false;
    struct turn *turn = NULL;
    for (struct found_file *file = files; file < files + count; file++) {
        const struct process *process = &file->process;
        if (!turn || !continues(sorting, turn, process)) {
            if (!(turn = VECTOR_PUSH(sorting->turns)))
                return false;
            *turn = (struct turn){file, .main = process};
        }
        if (is_helper(sorting, turn->main) && !is_helper(sorting, process))
            turn->main = process;
        turn->program = program_of(turn->main);
        turn->start_ns = turn->main->start_unix_ns;
        turn->count++;
    }
    return true;
}

static int by_rank_and_start(const void *left, const void *right) {
    const struct turn *a = left;
    const struct turn *b = right;
    int order = COMPARE(a->main->identity.rank, b->main->identity.rank);
    return order ? order : COMPARE(a->start_ns, b->start_ns);
}

/* Whether the rank ran this program as often as those before it. If so, its nth time is their nth,
 * even if ranks do not wait for each other. */
static bool is_in_step(const struct sorting *sorting, const struct turn *first,
                       const struct turn *end, uint64_t program) {
    size_t difference = 0;
    for (const struct turn *turn = first; turn < end; turn++)
        difference += turn->program == program;
    VECTOR_EACH (launch, sorting->launches)
        difference -= launch->program == program;
    return !difference;
}

static void join(struct sorting *sorting, struct turn *turn, struct launch *launch) {
    turn->launch = (size_t)(launch - sorting->launches.items) + 1;
    launch->last_rank = turn->main->identity.rank;
    launch->start_ns = turn->start_ns < launch->start_ns ? turn->start_ns : launch->start_ns;
    launch->end_ns = end_of_turn(turn) > launch->end_ns ? turn->end_ns : launch->end_ns;
}

static void join_earliest(struct sorting *sorting, struct turn *turn, bool needs_program,
                          bool needs_overlap) {
    const struct identity *identity = &turn->main->identity;
    struct launch *earliest = NULL;
    VECTOR_EACH (launch, sorting->launches)
        if (launch->last_rank != identity->rank &&
            (launch->ranks == identity->ranks || !launch->ranks || !identity->ranks) &&
            (!needs_program || launch->program == turn->program) &&
            (!needs_overlap ||
             (turn->start_ns < launch->end_ns && launch->start_ns < end_of_turn(turn))) &&
            (!earliest || launch->start_ns < earliest->start_ns))
            earliest = launch;
    if (earliest)
        join(sorting, turn, earliest);
}

/* The same program comes first, but the ranks of a launch may also run different ones. */
static bool place_rank(struct sorting *sorting, struct turn *first, const struct turn *end) {
    for (struct turn *turn = first; turn < end; turn++)
        join_earliest(sorting, turn, true, !is_in_step(sorting, first, end, turn->program));
    for (struct turn *turn = first; turn < end; turn++) {
        if (!turn->launch)
            join_earliest(sorting, turn, false, true);
        if (turn->launch)
            continue;
        struct launch *launch = VECTOR_PUSH(sorting->launches);
        if (!launch)
            return false;
        *launch = (struct launch){turn->program, turn->main->identity.ranks, .start_ns = INT64_MAX};
        join(sorting, turn, launch);
    }
    return true;
}

static void number_launches(const struct sorting *sorting) {
    VECTOR_EACH (launch, sorting->launches)
        VECTOR_EACH (other, sorting->launches)
            launch->number += other->start_ns < launch->start_ns ||
                              (other->start_ns == launch->start_ns && other <= launch);
    VECTOR_EACH (turn, sorting->turns) {
        size_t number = sorting->launches.items[turn->launch - 1].number;
        struct cell suffix = display_format("+%zu", number);
        for (size_t at = 0; number > 1 && at < turn->count; at++) {
            struct identity *identity = &turn->files[at].process.identity;
            size_t size = strlen(suffix.text) + 1;
            memcpy(identity->run + strnlen(identity->run, sizeof identity->run - size), suffix.text,
                   size);
        }
    }
}

static bool place_turns(struct sorting *sorting) {
    struct turn *turns = sorting->turns.items;
    const size_t count = sorting->turns.count;
    bool has_rank_twice = false;
    for (size_t at = 1; at < count; at++)
        has_rank_twice |= turns[at].main->identity.rank == turns[at - 1].main->identity.rank;
    if (!has_rank_twice)
        return true;
    qsort(turns, count, sizeof *turns, by_rank_and_start);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && turns[end].main->identity.rank == turns[first].main->identity.rank)
            end++;
        if (!place_rank(sorting, turns + first, turns + end))
            return false;
    }
    number_launches(sorting);
    return true;
}

size_t launches_tell_apart(struct found_file *files, size_t count) {
    /* The programs of a script that has no launcher are meant as one run. */
    bool has_launcher = false;
    for (size_t at = 0; at < count; at++)
        has_launcher |= files[at].process.identity.ranks != 1;
    struct sorting sorting = {0};
    bool sound = !has_launcher || (find_turns(&sorting, files, count) && place_turns(&sorting));
    size_t launches = larger(sorting.launches.count, 1);
    map_free(&sorting.annotated);
    VECTOR_FREE(sorting.turns);
    VECTOR_FREE(sorting.launches);
    return sound ? launches : 0;
}
