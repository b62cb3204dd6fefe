/* `imbalance` and `moving_imbalance`. A rank is blamed only for time that it spent outside MPI. */
#include "analysis/findings/comparison.h"
#include "analysis/findings/finder.h"
#include "support/fold.h"

#include <math.h>
#include <string.h>

/* Time in MPI counts as waiting only beyond what a slow network would need. */
static const double SLOW_BYTES_PER_SECOND = 100e6;
static const double SLOW_CALL_SECONDS = 50e-6;
/* A function is named only if its extra time is this many times its sampling error. */
static const double STANDARD_ERRORS = 2;

/* An unfinished rank's figures may be older than the others', so they are scaled to the run. */
static double scale_of(const struct mpi_rank *mpi, double run_s) {
    return mpi->has_finalized || mpi->run_s <= 0 ? 1 : run_s / mpi->run_s;
}

static double most_work(const struct census_rank *rank, double run_s) {
    return mpi_useful_seconds(&rank->mpi) * scale_of(&rank->mpi, run_s);
}

/* A rank that sleeps between its polls waits outside MPI. */
static double least_work(const struct census_rank *rank, double run_s) {
    return most_work(rank, run_s) - rank->mpi.polling_s * scale_of(&rank->mpi, run_s);
}

/* A master or a server does little work, and uses MPI in another way than those that it serves. */
static bool serves(const struct census_rank *rank, const struct census_rank *busiest,
                   double run_s) {
    double work = most_work(rank, run_s) / most_work(busiest, run_s);
    return (work < 0.5 && (rank->mpi_calls > 1.5 * busiest->mpi_calls ||
                           (rank->mpi.takes_any && !busiest->mpi.takes_any))) ||
           (work < 0.1 && busiest->mpi_calls > 1.5 * rank->mpi_calls);
}

static void drop_servers(struct comparison *comparison, const struct census_rank *busiest,
                         double run_s) {
    size_t kept = 0;
    VECTOR_EACH (rank, comparison->ranks)
        if (!serves(*rank, busiest, run_s))
            comparison->ranks.items[kept++] = *rank;
    comparison->is_whole_job &= kept == comparison->ranks.count;
    comparison->ranks.count = kept;
}

/* What every rank has waited for the others, at least. */
static double common_wait(const struct comparison *comparison) {
    double least = INFINITY;
    double excused = 0;
    VECTOR_EACH (entry, comparison->ranks) {
        const struct census_rank *rank = *entry;
        least = fmin(least, rank->mpi.mpi_s - rank->mpi.open_s);
        excused = fmax(excused, rank->mpi_other_s + rank->mpi_calls * SLOW_CALL_SECONDS +
                                    (double)rank->mpi.moved_bytes / SLOW_BYTES_PER_SECOND);
    }
    return least - excused;
}

static const char *longest_call(const struct profile *profile) {
    const struct row *longest = NULL;
    VECTOR_EACH (row, profile->tables[PROFILE_FLAT].list)
        if (row->kind == KIND_MPI && strncmp(row->name, "MPI_Init", strlen("MPI_Init")) != 0 &&
            strcmp(row->name, "MPI_Finalize") != 0 && (!longest || row->total > longest->total))
            longest = row;
    return longest ? longest->name : "MPI";
}

/* Ranks that lose the CPU while they compute are late in turn, however even their work is. Those
 * that lose it only while they spin in MPI are not. */
static bool is_moving_for_want_of_cpu(const struct comparison *comparison, double wait_s) {
    VECTOR_EACH (entry, comparison->ranks) {
        const struct census_rank *rank = *entry;
        if (rank->is_starved && rank->cpu_wait_s * rank->sampled_s > wait_s / 4 * rank->cpu_s)
            return true;
    }
    return false;
}

static bool add_moving(const struct comparison *comparison, double wait_s, double run_s) {
    struct finding finding = {"moving_imbalance", longest_call(comparison->profile),
                              .gain_s = wait_s};
    double cpu_wait_s = 0;
    VECTOR_EACH (rank, comparison->ranks)
        cpu_wait_s = fmax(cpu_wait_s, (*rank)->cpu_wait_s);
    return finding_add(comparison->profile, finding,
                       "Every rank waits for others, most of all in %s, as the late one keeps "
                       "changing. %s %s (%s).",
                       finding_name(finding.name).text,
                       cpu_wait_s >= wait_s / 2
                           ? "Their waits for a CPU may be the cause. It costs about"
                           : "Even work in each step would save about",
                       display_seconds(wait_s).text, display_share(wait_s, run_s).text);
}

struct sides {
    double run_s;
    double line_s; /* a rank that surely works longer is late */
    size_t late_count;
    double late_s, other_s; /* mean work */
};

static bool is_late(const struct sides *sides, const struct census_rank *rank) {
    return least_work(rank, sides->run_s) > sides->line_s;
}

/* A sum with these weights is the late ranks' mean less the others'. */
static double weight_of(const struct comparison *comparison, const struct sides *sides,
                        const struct census_rank *rank) {
    return is_late(sides, rank) ? 1 / (double)sides->late_count
                                : -1 / (double)(comparison->ranks.count - sides->late_count);
}

/* Of the time that threads wanted a CPU, the part in which they had one. */
static double served_share(const struct comparison *comparison) {
    double used_s = 0;
    double cpu_wait_s = 0;
    VECTOR_EACH (rank, comparison->ranks) {
        used_s += (*rank)->cpu_s;
        cpu_wait_s += (*rank)->cpu_wait_s;
    }
    return used_s > 0 ? used_s / (used_s + cpu_wait_s) : 1;
}

/* The row, or else the function, in which late ranks spend the most extra time; of rows with much
 * the same, the smallest.
 * `*row` is left alone if none explains much of the difference. */
static bool find_extra_row(const struct comparison *comparison, const struct sides *sides,
                           bool is_function, const struct row **row, double *extra_s) {
    const struct census *census = comparison->census;
    struct {
        double extra, total, variance;
    } *sums = calloc(census->rows.list.count + 1, sizeof *sums);
    if (!sums)
        return false;
    VECTOR_EACH (rank, comparison->ranks) {
        double weight = weight_of(comparison, sides, *rank);
        uint32_t end = (*rank)->time_count + (is_function ? (*rank)->function_count : 0);
        for (uint32_t at = is_function ? (*rank)->time_count : 0; at < end; at++) {
            const struct row_time *time = &census->times.items[(*rank)->first_time + at];
            if (census->rows.list.items[time->row].kind != KIND_ADDED_TIME)
                sums[time->row].extra += weight * time->seconds;
            sums[time->row].total += time->seconds;
            if (is_function)
                sums[time->row].variance += weight * weight * time->seconds * (*rank)->sample_s;
        }
    }
    double most = 0;
    for (size_t at = 0; at < census->rows.list.count; at++)
        most = fmax(most, sums[at].extra);
    double gap_s = (sides->late_s - sides->other_s) * (is_function ? served_share(comparison) : 1);
    double smallest = INFINITY;
    for (size_t at = 0; at < census->rows.list.count; at++) {
        if (sums[at].extra >= fmax(0.8 * most, 0.25 * gap_s) && sums[at].total < smallest &&
            sums[at].extra >= STANDARD_ERRORS * sqrt(sums[at].variance)) {
            smallest = sums[at].total;
            *row = &census->rows.list.items[at];
            *extra_s = sums[at].extra;
        }
    }
    free(sums);
    return true;
}

/* Whether the late ranks compute little more than the others, and lacked a CPU for long enough. */
static bool is_late_for_want_of_cpu(const struct comparison *comparison,
                                    const struct sides *sides) {
    double extra_s = 0;
    double late_wait_s = 0;
    double extra_wait_s = 0;
    bool is_starved = false;
    VECTOR_EACH (rank, comparison->ranks) {
        double weight = weight_of(comparison, sides, *rank);
        if (weight > 0 && (*rank)->sampled_s <= 0)
            return false;
        extra_s += weight * (*rank)->sampled_s;
        extra_wait_s += weight * (*rank)->cpu_wait_s;
        late_wait_s += fmax(weight, 0) * (*rank)->cpu_wait_s;
        is_starved |= weight > 0 && (*rank)->is_starved;
    }
    double gap_s = sides->late_s - sides->other_s;
    /* On a quiet machine, a wait that all ranks share is that of their start. */
    return (is_starved ? late_wait_s : extra_wait_s) >= gap_s / 2 &&
           extra_s < gap_s / 2 * served_share(comparison);
}

static bool add_imbalance(const struct comparison *comparison, const struct sides *sides,
                          double gain_s) {
    struct finding finding = {"imbalance", .gain_s = gain_s};
    const struct row *row = NULL;
    double extra_s = 0;
    const struct row *function = NULL;
    double extra_cpu_s = 0;
    bool wanted_cpu = is_late_for_want_of_cpu(comparison, sides);
    bool sound = find_extra_row(comparison, sides, false, &row, &extra_s) &&
                 (wanted_cpu || find_extra_row(comparison, sides, true, &function, &extra_cpu_s));
    VECTOR_EACH (rank, comparison->ranks)
        sound = sound && (!is_late(sides, *rank) || VECTOR_APPEND(finding.ranks, (*rank)->rank));
    if (!sound) {
        VECTOR_FREE(finding.ranks);
        return false;
    }
    struct label place = {""};
    if (row)
        snprintf(place.text, sizeof place.text, ", with %.16s more in \"%.200s\"",
                 display_seconds(extra_s).text, finding_name(finding.name = row->name).text);
    struct label in_function = {""};
    if (function)
        snprintf(in_function.text, sizeof in_function.text, "%s %.16s more CPU time in %.200s",
                 row ? " and" : ", with", display_seconds(extra_cpu_s).text,
                 fold_label(function->name).text);
    finding.name = function && !row ? function->name : finding.name;
    bool is_one = sides->late_count == 1;
    bool is_one_other = comparison->ranks.count - sides->late_count == 1;
    const char *cure = wanted_cpu ? "Most of that is waiting for a CPU, not computing. It costs"
                                  : "Even work would save";
    return finding_add(comparison->profile, finding,
                       "%s %s the other%s%s waiting: %s %s against %s%s%s. %s up to %s (%s).",
                       rank_list_capitalized(&finding.ranks).text, is_one ? "keeps" : "keep",
                       is_one_other ? "" : "s", comparison->is_whole_job ? "" : " of the same kind",
                       is_one ? "it works" : "they work", display_seconds(sides->late_s).text,
                       display_seconds(sides->other_s).text, place.text, in_function.text, cure,
                       display_seconds(gain_s).text, display_share(gain_s, sides->run_s).text);
}

bool imbalance_find(struct comparison *comparison) {
    struct sides sides = {0};
    VECTOR_EACH (rank, comparison->ranks)
        sides.run_s = fmax(sides.run_s, (*rank)->mpi.run_s);
    const struct census_rank *busiest = *comparison->ranks.items;
    VECTOR_EACH (rank, comparison->ranks)
        if (least_work(*rank, sides.run_s) > least_work(busiest, sides.run_s))
            busiest = *rank;
    drop_servers(comparison, busiest, sides.run_s);

    double mean_s = 0;
    VECTOR_EACH (rank, comparison->ranks)
        mean_s += most_work(*rank, sides.run_s) / (double)comparison->ranks.count;
    double gain_s = least_work(busiest, sides.run_s) - mean_s;
    /* A late rank is well above the mean, and nearer to the busiest than to the idlest. */
    double least_s = INFINITY;
    VECTOR_EACH (rank, comparison->ranks)
        least_s = fmin(least_s, most_work(*rank, sides.run_s));
    sides.line_s = fmax(mean_s + gain_s / 3, least_s + 0.6 * (mean_s + gain_s - least_s));
    VECTOR_EACH (rank, comparison->ranks) {
        sides.late_count += is_late(&sides, *rank);
        *(is_late(&sides, *rank) ? &sides.late_s : &sides.other_s) += most_work(*rank, sides.run_s);
    }
    double worth_s = fmax(LEAST_SHARE * sides.run_s, LEAST_SECONDS);
    bool is_uneven =
        gain_s >= worth_s && sides.late_count && sides.late_count < comparison->ranks.count;
    if (is_uneven) {
        sides.late_s /= (double)sides.late_count;
        sides.other_s /= (double)(comparison->ranks.count - sides.late_count);
    }
    /* Ranks of one kind may be waiting for those of another. */
    double wait_s = comparison->is_whole_job ? common_wait(comparison) : 0;
    /* Where the late rank changes, chance alone leaves the totals a little uneven. */
    bool is_moving =
        wait_s >= 2 * worth_s && (!is_uneven || wait_s >= sides.late_s - sides.other_s);
    is_uneven &= !is_moving || sides.late_s >= 2 * sides.other_s;
    is_moving &= !is_moving_for_want_of_cpu(comparison, wait_s);
    return (!is_uneven || add_imbalance(comparison, &sides, gain_s)) &&
           (!is_moving ||
            add_moving(comparison, wait_s + (is_uneven ? 0 : fmax(gain_s, 0)), sides.run_s));
}
