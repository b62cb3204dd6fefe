#include "output/text/run_status.h"

#include "analysis/findings/deaths.h"
#include "analysis/findings/progress.h"
#include "analysis/profile/open_events.h"
#include "analysis/run/run_profile.h"
#include "analysis/run/source_lines.h"
#include "output/text/latest_table.h"
#include "output/text/mpi_calls.h"
#include "output/text/profile_notes.h"
#include "output/text/stacks.h"
#include "output/text/table.h"
#include "support/compiler.h"
#include "support/message.h"
#include "support/number_set.h"

#include <string.h>

enum {
    LISTED_PROCESSES = 16
};

static bool has_finished(const struct run_process *process) {
    const char *const *paths = (const char *const *)process->paths;
    return !(paths[FILE_TIMER_SPOOL] && !paths[FILE_PROFILE]) &&
           !(paths[FILE_TRACE_SPOOL] && !paths[FILE_TRACE]) &&
           !(paths[FILE_GPU_SPOOL] && !paths[FILE_GPU_PROFILE]);
}

/* A profile of the process and nothing else. */
static bool describe_process(struct profile *profile, const struct process *process) {
    *profile = (struct profile){.rank_count = 1, .wall_s = process->wall_s};
    if (!VECTOR_EXTEND(profile->processes, 1))
        return false;
    *profile->processes.items = *process;
    return true;
}

static bool read_process(struct profile *profile, const struct run_process *process) {
    char *const *paths = process->paths;
    if (process->process.replaced) {
        struct process old = process->process;
        old.wall_s = (double)(old.end_unix_ns - old.start_unix_ns) * 1e-9;
        return describe_process(profile, &old);
    }
    if (has_finished(process) && *process->process.identity.run && process->process.wall_s > 0)
        return describe_process(profile, &process->process);
    const char *events = paths[FILE_TRACE_SPOOL] ? paths[FILE_TRACE_SPOOL] : paths[FILE_GPU_SPOOL];
    bool read = paths[FILE_TIMER_SPOOL] || paths[FILE_PROFILE] ? run_read_process(profile, process)
                : events ? profile_from_open_events(profile, events)
                         : describe_process(profile, &process->process);
    if (read && !progress_find(profile)) {
        message("not enough memory to read the status of a process");
        profile_free(profile);
        return false;
    }
    for (size_t table = 0; read && table < PROFILE_TABLES; table++)
        rows_free(&profile->tables[table]);
    if (read)
        VECTOR_FREE(profile->series);
    if (read && profile->processes.count == 1 && profile->processes.items->complete)
        VECTOR_EACH (thread, profile->threads)
            VECTOR_FREE(thread->open);
    return read;
}

static void fill(const void *context, size_t index, struct table_line *line) {
    const struct profile *profile = context;
    const struct process *process = &profile->processes.items[index];
    line->name = process->identity.host;
    line->cells[0] = display_format("%d", process->identity.rank);
    line->cells[1] = display_format("%d", process->identity.pid);
    line->cells[2] = display_format("%s", process_state(process));
    line->cells[3] =
        display_format("%s%s", process->complete || process->liveness == LIVENESS_ALIVE ? "" : ">=",
                       display_seconds(process->wall_s).text);
    if (process->idle_s > 0)
        line->cells[4] = display_format("%s %s", display_seconds(process->idle_s).text,
                                        process_was_killed(process) ? "before" : "ago");
}

/* For a job that is too large to list. */
static void print_last_events(const struct profile *profile, FILE *out) {
    struct spread idle = {0};
    VECTOR_EACH (process, profile->processes)
        if (process->idle_s > 0 && !process->replaced)
            spread_add(&idle, process->identity.rank, process->idle_s);
    if (idle.count)
        display_sentence(out, "Time since the last event: from %s on rank %d to %s on rank %d.",
                         display_seconds(idle.min).text, idle.min_at,
                         display_seconds(idle.max).text, idle.max_at);
}

static void print_states(const struct profile *profile, FILE *out) {
    static const struct {
        const char *state, *words;
    } states[] = {
        {"running", "Alive"},
        {"killed", "Dead, without finishing"},
        {"unknown", "Not known to be alive or dead, as it is on another host"},
        {"replaced", "Replaced by exec"},
        {"finished", "Finished"},
    };
    for (size_t at = 0; at < COUNT_OF(states); at++) {
        struct number_set ranks = {0};
        size_t count = 0;
        VECTOR_EACH (process, profile->processes) {
            if (strcmp(process_state(process), states[at].state) == 0) {
                number_set_add(&ranks, process->identity.rank, process->identity.rank);
                count++;
            }
        }
        if (count)
            display_sentence(out, "%s: %zu process%s%s%s.", states[at].words, count,
                             count == 1 ? "" : "es", profile->rank_count > 1 ? ", " : "",
                             profile->rank_count > 1 ? number_set_named(&ranks, "rank").text : "");
    }
}

/* In a hung job, a rank that is in no region may be the one that the rest wait for. */
static void print_idle_ranks(const struct profile *profile, FILE *out) {
    struct number_set ranks = {0};
    size_t at = 0;
    VECTOR_EACH (process, profile->processes) {
        int32_t rank = process->identity.rank;
        const struct profile_thread *threads = profile->threads.items;
        while (at < profile->threads.count && (threads[at].rank < rank || !threads[at].open.count))
            at++;
        if (!process->complete && !process->replaced &&
            (at == profile->threads.count || threads[at].rank != rank))
            number_set_add(&ranks, rank, rank);
    }
    if (ranks.count && profile->rank_count > 1)
        fprintf(out, "\nNothing is open on %s.\n", number_set_named(&ranks, "rank").text);
    else if (ranks.count)
        fputs("\nNothing is open.\n", out);
}

bool run_read_status(struct profile *profile, struct run *run) {
    bool is_read =
        run_read_profile(profile, run, (struct run_reading){.read_process = read_process});
    if (is_read)
        source_lines_add(profile);
    return is_read;
}

void status_print(const struct profile *profile, bool all, FILE *out) {
    display_sentence(out, "Status of %s", profile_title(profile).text);
    print_states(profile, out);
    deaths_print(profile, out);
    profile_print_missing(profile, out);
    struct table table = {"Host",
                          {"rank", "pid", "state", "wall time", "last event"},
                          profile->processes.count,
                          fill,
                          profile};
    bool is_small = all || profile->processes.count <= LISTED_PROCESSES;
    if (is_small)
        table_print(&table, DISPLAY_COLUMNS, out);
    else
        print_last_events(profile, out);
    latest_print_table(profile, all, out);
    print_idle_ranks(profile, out);
    stacks_print(profile, is_small, out);
    struct job_state job;
    if (job_state_read(&job, profile))
        mpi_calls_print(&job, all, out);
    job_state_free(&job);
    if (profile->snapshots.count) {
        fputc('\n', out);
        finding_print(&profile->verdict, out);
    }
}
