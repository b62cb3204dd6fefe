#include "output/text/profile_notes.h"

#include "analysis/findings/deaths.h"
#include "analysis/profile/gpu_profile.h"
#include "output/text/cpu_notes.h"
#include "output/text/gpu_notes.h"
#include "output/text/mpi_notes.h"
#include "support/number_set.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

struct label profile_title(const struct profile *profile) {
    const struct identity *first = &profile->processes.items->identity;
    struct cell ranks = {""};
    if (profile->rank_count > 1)
        ranks = display_format(", %d ranks", profile->rank_count);
    else if (first->ranks > 1)
        ranks = display_format(", rank %d of %d", first->rank, first->ranks);
    else if (first->rank > 0 || (!first->ranks && *first->run))
        ranks = display_format(", rank %d", first->rank);
    struct label title;
    snprintf(title.text, sizeof title.text, "%.120s%s%s",
             display_label(*first->program ? first->program : "a program", 30).text, ranks.text,
             profile->processes.count > (size_t)profile->rank_count
                 ? display_format(", %zu processes", profile->processes.count).text
                 : "");
    return title;
}

static bool was_replaced(const struct process *process) {
    return process->replaced;
}

static bool lost_its_end(const struct process *process) {
    return !process->complete && process->buffered && process->liveness == LIVENESS_DEAD;
}

static bool is_running(const struct process *process) {
    return !process->complete && process->liveness == LIVENESS_ALIVE;
}

/* As for lapse_report(), where it is no fault that the program has not ended. */
static bool is_of_this_process(const struct profile *profile) {
    const struct process *process = profile->processes.items;
    return profile->processes.count == 1 && is_running(process) &&
           process->identity.pid == getpid();
}

static bool is_out_of_sight(const struct process *process) {
    return !process->complete && process->liveness == LIVENESS_UNKNOWN;
}

static bool is_damaged(const struct process *process) {
    return process->damaged;
}

static bool has_stalled(const struct process *process) {
    return process->stalled;
}

/* Prints `before`, the processes that pass the test, and `after`; or nothing, if none does. */
static void print_which(const struct profile *profile, bool (*test)(const struct process *),
                        const char *before, const char *after, FILE *out) {
    struct number_set ranks = {0};
    size_t count = 0;
    VECTOR_EACH (process, profile->processes) {
        if (test(process)) {
            number_set_add(&ranks, process->identity.rank, process->identity.rank);
            count++;
        }
    }
    if (count && profile->rank_count > 1)
        display_sentence(out, "%s %s%s %s", before,
                         profile->processes.count > (size_t)profile->rank_count ? "processes of "
                                                                                : "",
                         number_set_named(&ranks, "rank").text, after);
    else if (count && profile->processes.count > 1)
        display_sentence(out, "%s %zu of the processes %s", before, count, after);
    else if (count)
        display_sentence(out, "%s the process %s", before, after);
}

bool profile_has_only_mpi_calls(const struct profile *profile) {
    VECTOR_EACH (node, profile->tables[PROFILE_NODES].list)
        if (node->kind != KIND_MPI)
            return false;
    return true;
}

void profile_print_missing(const struct profile *profile, FILE *out) {
    print_which(profile, is_damaged, "Incomplete:", "left a damaged file; this is its sound part.",
                out);
    print_which(profile, has_stalled,
                "Incomplete:", "could not write all of the spool, so later calls are missing.",
                out);
    int32_t flush_s = 0;
    VECTOR_EACH (process, profile->processes)
        flush_s = process->flush_s > flush_s ? process->flush_s : flush_s;
    char lost[96];
    snprintf(lost, sizeof lost,
             "wrote the spool at intervals, so up to the last %d seconds are missing.", flush_s);
    print_which(profile, lost_its_end, "Incomplete:", lost, out);
    if (profile->missing_ranks)
        display_sentence(out, "Missing: nothing was read for rank%s %s.",
                         strpbrk(profile->missing_ranks, ",-") ? "s" : "",
                         display_label(profile->missing_ranks, 70).text);
}

/* The text may come from a file, so it is escaped. */
void finding_print(const struct finding *finding, FILE *out) {
    char text[1024] = "";
    FILE *escaped = fmemopen(text, sizeof text - 1, "w");
    if (!escaped)
        return;
    display_print(escaped, finding->text, SIZE_MAX);
    fclose(escaped);
    display_sentence(out, "%s", text);
}

void profile_print_heading(const struct profile *profile, FILE *out) {
    bool is_cut_short = false;
    VECTOR_EACH (process, profile->processes)
        is_cut_short |= !process->complete;
    bool is_own = is_of_this_process(profile);
    size_t threads = profile->rank_count > 1 ? 0 : profile->threads.count;
    display_sentence(out, "Lapse %sprofile of %s%s: %s%s of wall time%s",
                     gpu_profile_is_alone(profile) ? "GPU " : "", profile_title(profile).text,
                     threads > 1 ? display_format(", %zu threads", threads).text : "",
                     is_cut_short && !is_own ? "at least " : "",
                     display_seconds(profile->wall_s).text, is_own ? " so far" : "");
    print_which(profile, process_was_killed,
                "Unfinished:", "died early (killed, crashed or _exit).", out);
    deaths_print(profile, out);
    print_which(profile, was_replaced, "Unfinished:", "became another program, by exec.", out);
    if (!is_own)
        print_which(profile, is_running, "Unfinished:", "had not ended when this was read.", out);
    print_which(profile, is_out_of_sight,
                "Unfinished:", "may be running or dead; that cannot be seen from this host.", out);
    profile_print_missing(profile, out);
    if (profile->verdict.ranks.count)
        finding_print(&profile->verdict, out);
    mpi_print_summary(profile, out);
    VECTOR_EACH (finding, profile->findings)
        finding_print(finding, out);
}

static void print_count(uint64_t count, const char *label, const char *noun, const char *rest,
                        FILE *out) {
    if (count)
        display_sentence(out, "%s: %" PRIu64 " %s%s %s", label, count, noun, display_plural(count),
                         rest);
}

static void print_shortfalls(const struct profile *profile, FILE *out) {
    uint64_t unfinished = 0;
    uint64_t stops = 0;
    uint64_t cross_thread = 0;
    struct process all = {0};
    const char *unmatched = "";
    VECTOR_EACH (row, profile->tables[PROFILE_SECTIONS].list) {
        unmatched = !stops ? row->name : unmatched;
        unfinished += row->unfinished;
        stops += row_count(row, "unmatched");
        cross_thread += row_count(row, "cross_thread");
    }
    VECTOR_EACH (row, profile->tables[PROFILE_NODES].list)
        unfinished += row->unfinished;
    VECTOR_EACH (process, profile->processes) {
        all.unmatched_ends += process->unmatched_ends;
        all.folded += process->folded;
        all.dropped_events += process->dropped_events;
        all.fenced |= process->fenced;
    }
    bool is_own = is_of_this_process(profile);
    print_count(unfinished, is_own ? "Still open" : "Unfinished", "call",
                is_own ? "with no end yet; >= marks a time so far."
                       : "had no end; >= before a time means \"at least\".",
                out);
    if (stops)
        display_sentence(out, "Unmatched: %" PRIu64 " section stop%s with no start, as in \"%s\".",
                         stops, display_plural(stops), display_label(unmatched, 40).text);
    print_count(all.unmatched_ends, "Unmatched", "pop", "or other end with no begin.", out);
    print_count(cross_thread, "Across threads", "section call", "stopped by another thread.", out);
    print_count(all.folded, "Past a limit", "call",
                "counted in \"(other)\" or in the deepest region.", out);
    print_count(all.dropped_events, "Dropped", "event", "not in these figures. " DROP_CAUSE, out);
    if (all.fenced)
        display_sentence(out, "GPU kernels were fenced to time them, so they did not overlap.");
}

static void print_uninstrumented(const struct profile *profile, FILE *out) {
    if (profile_has_only_mpi_calls(profile) && !profile->tables[PROFILE_SECTIONS].list.count)
        return;
    double least = profile->uninstrumented_min_s;
    double most = profile->uninstrumented_max_s;
    const char *each = profile->rank_count > 1 ? " per rank" : "";
    if (most - least > 0.01 * profile->summed_wall_s)
        display_sentence(out, "Uninstrumented: %s to %s%s (%s to %s), as %s may overlap.",
                         display_seconds(least / profile->rank_count).text,
                         display_seconds(most / profile->rank_count).text, each,
                         display_share(least, profile->summed_wall_s).text,
                         display_share(most, profile->summed_wall_s).text,
                         profile->tables[PROFILE_SECTIONS].list.count ? "sections" : "spans");
    else if (most > 0)
        display_sentence(out, "Uninstrumented: %s%s%s (%s).", least < most ? "at most " : "",
                         display_seconds(most / profile->rank_count).text, each,
                         display_share(most, profile->summed_wall_s).text);
}

static void print_resident_memory(const struct profile *profile, FILE *out) {
    struct spread spread = {0};
    double sum = 0;
    const char *bound = "";
    VECTOR_EACH (process, profile->processes) {
        bound = process->complete ? bound : "at least ";
        if (process->peak_resident_bytes)
            spread_add(&spread, process->identity.rank, (double)process->peak_resident_bytes);
        sum += (double)process->peak_resident_bytes;
    }
    if (spread.count && profile->rank_count > 1)
        display_sentence(out, "Peak memory: %s%s resident at rank %d; the mean is %s.", bound,
                         display_bytes(spread.max).text, spread.max_at,
                         display_bytes(sum / spread.count).text);
    else if (spread.count)
        display_sentence(out, "Peak memory: %s%s resident.", bound, display_bytes(spread.max).text);
}

/* The time follows from the share, so that both are the busiest thread's. */
static void print_overhead(const struct profile *profile, FILE *out) {
    bool is_one_thread = profile->rank_count <= 1 && profile->threads.count <= 1;
    double wall_s = profile->summed_wall_s;
    double seconds =
        is_one_thread ? fmin(profile->overhead_s, wall_s) : profile->overhead_share * wall_s;
    if (seconds > 0)
        display_sentence(out, "Timer overhead: about %s%s, %s of wall time%s.",
                         display_seconds(seconds / profile->rank_count).text,
                         profile->rank_count > 1 ? " per rank" : "",
                         seconds < 0.001 * wall_s ? "under 0.1%"
                                                  : display_share(seconds, wall_s).text,
                         is_one_thread ? "" : " on the busiest thread");
}

void profile_print_footing(const struct profile *profile, FILE *out) {
    size_t rows = 0;
    bool is_shared = false;
    for (size_t table = 0; table < PROFILE_METADATA; table++) {
        rows += profile->tables[table].list.count;
        VECTOR_EACH (row, profile->tables[table].list)
            is_shared |= row_metric(row, "overlap_s") > 0;
    }
    bool may_lag = false;
    VECTOR_EACH (process, profile->processes)
        may_lag |= process->buffered;
    fputc('\n', out);
    if (!rows)
        fprintf(out, "No section, region or kernel %s.\n",
                is_of_this_process(profile) ? "has been recorded so far"
                : may_lag                   ? "had been written to the spool yet"
                                            : "was recorded");
    if (is_shared)
        display_sentence(out, "Threads: times are the busiest one's, and +N%% its lead over the "
                              "mean; \"summed\" adds them all.");
    gpu_print_footing(profile, out);
    mpi_print_footing(profile, out);
    print_shortfalls(profile, out);
    print_uninstrumented(profile, out);
    cpu_print_footing(profile, out);
    print_resident_memory(profile, out);
    print_overhead(profile, out);
}
