#include "analysis/findings/verdict.h"

#include "analysis/findings/finder.h"
#include "analysis/findings/verdict_kinds.h"
#include "analysis/findings/wait_cycle.h"

#include <math.h>

static const double SILENT_S = 3;
/* For a job that lived on after its last sign of life, for a time that is not known. */
static const double SILENT_BEFORE_LAST_SIGN_S = 1;

enum {
    MOST_STEPS_TOLD = 4
};

static void print_step(const struct wait_graph *graph, const struct wait_edge *edge, int32_t next,
                       FILE *out) {
    const struct spool_mpi_wait *wait = edge->wait;
    const struct snapshot *snapshot = graph->nodes.items[edge->from].snapshot;
    struct cell message =
        wait->tag >= 0 ? display_format("tag %d", wait->tag) : display_format("%s", "a message");
    if (wait->kind == MPI_WAIT_SEND)
        fprintf(out, " waits to send %s to rank %d", message.text, next);
    else if (wait->kind == MPI_WAIT_RECEIVE)
        fprintf(out, " waits for %s from %srank %d", message.text,
                wait->peer == MPI_PEER_ANY ? "any rank, such as " : "", next);
    else
        fprintf(out, " waits in %s for rank %d", snapshot_function(snapshot, wait->function), next);
}

static int32_t rank_at(const struct wait_graph *graph, const wait_cycle *cycle, size_t at) {
    return graph->nodes.items[cycle->items[at % cycle->count]->from].rank;
}

/* It starts with a message, if there is one, as that is the likelier mistake. The caller frees it.
 */
static char *tell_cycle(const struct wait_graph *graph, const wait_cycle *cycle) {
    size_t first = 0;
    while (first < cycle->count && cycle->items[first]->wait->kind >= MPI_WAIT_COLLECTIVE)
        first++;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    size_t told = cycle->count <= MOST_STEPS_TOLD ? cycle->count : MOST_STEPS_TOLD - 1;
    fprintf(out, "rank %d", rank_at(graph, cycle, first));
    for (size_t at = first; at < first + told; at++) {
        fputs(at > first ? ", which" : "", out);
        print_step(graph, cycle->items[at % cycle->count], rank_at(graph, cycle, at + 1), out);
    }
    if (told < cycle->count)
        fprintf(out, ", and so on, in a cycle of %zu ranks", cycle->count);
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}

/* Sets `*story` if ranks are stuck, and adds them to `ranks` unless that is NULL. */
static bool find_cycle(const struct wait_graph *graph, char **story, rank_list *ranks) {
    wait_cycle cycle = {0};
    bool sound =
        wait_cycle_find(&cycle, graph) && (!cycle.count || (*story = tell_cycle(graph, &cycle)));
    for (size_t at = 0; sound && ranks && at < cycle.count; at++)
        sound = VECTOR_APPEND(*ranks, rank_at(graph, &cycle, at));
    VECTOR_FREE(cycle);
    return sound;
}

static bool deadlock_find(struct profile *profile, const struct wait_graph *graph) {
    char *story = NULL;
    bool sound = find_cycle(graph, &story, &profile->verdict.ranks);
    if (sound && story) {
        profile->verdict.kind = "deadlock";
        rank_list_sort(&profile->verdict.ranks);
        sound = finding_word(profile, &profile->verdict, "Deadlock: %s.", story);
    }
    free(story);
    return sound;
}

static bool add_silent(struct profile *profile, const struct job_state *job, double idle_s,
                       const char *when) {
    struct wait_graph graph;
    char *story = NULL;
    bool sound = wait_graph_build(&graph, job, true) && find_cycle(&graph, &story, NULL);
    profile->verdict.kind = "silent";
    sound = sound &&
            finding_word(profile, &profile->verdict, "Silent: no event %s %s%s.%s%s%s", when,
                         display_seconds(idle_s).text, story ? "" : ", and nothing more is known",
                         story ? " Unless another thread calls MPI, this is a deadlock: " : "",
                         story ? story : "", story ? "." : "");
    free(story);
    wait_graph_free(&graph);
    return sound;
}

static bool add_plain_verdict(struct profile *profile, const struct job_state *job) {
    double idle_s = INFINITY;
    double lag_s = 0;
    bool is_dead = true;
    bool has_sign_of_life = false; /* other than its events */
    VECTOR_EACH (entry, profile->snapshots) {
        const struct snapshot *snapshot = *entry;
        double late_s = fmax(job->now_unix_s - snapshot->end_unix_s, snapshot->overdue_s);
        idle_s = fmin(idle_s, snapshot->idle_s + fmax(late_s - snapshot->lag_s, 0));
        lag_s = fmax(lag_s, snapshot->lag_s);
        is_dead &= snapshot->is_dead;
        has_sign_of_life |= snapshot->is_watched || snapshot->has_mpi;
    }
    struct finding *verdict = &profile->verdict;
    bool lived_on = is_dead && (lag_s > 0 || !has_sign_of_life);
    if (idle_s >= (lived_on ? SILENT_BEFORE_LAST_SIGN_S : SILENT_S))
        return add_silent(profile, job, idle_s,
                          lived_on  ? "in at least its last"
                          : is_dead ? "in its last"
                                    : "for");
    verdict->kind = lived_on && !has_sign_of_life ? "silent" : "progressing";
    if (lived_on && !has_sign_of_life)
        return finding_word(profile, verdict,
                            "Silent: it may have lived on after its last event. A spool that is "
                            "copied, or on tmpfs, does not tell the time of death.");
    if (lived_on)
        return finding_word(profile, verdict,
                            "Progressing until its last write, up to %.0f s before it died: the "
                            "last event was %s before that write.",
                            lag_s, display_seconds(idle_s).text);
    return finding_word(profile, verdict, "Progressing%s: the last event was %s %s.",
                        is_dead ? " until it died" : "", display_seconds(idle_s).text,
                        is_dead ? "before that" : "ago");
}

bool verdict_find(struct profile *profile) {
    if (!profile->snapshots.count) {
        profile->verdict.kind = "finished";
        return finding_word(profile, &profile->verdict, "Finished: no process is left.");
    }
    struct job_state job;
    struct wait_graph graph = {0};
    const struct finding *verdict = &profile->verdict;
    bool sound = job_state_read(&job, profile) && mismatch_find(profile, &job) &&
                 (verdict->kind ||
                  (wait_graph_build(&graph, &job, false) && deadlock_find(profile, &graph))) &&
                 (verdict->kind || waiting_find(profile, &graph)) &&
                 (verdict->kind || add_plain_verdict(profile, &job));
    wait_graph_free(&graph);
    job_state_free(&job);
    return sound;
}
