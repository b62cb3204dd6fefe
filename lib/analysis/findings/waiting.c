/* `waiting`: the waits lead to ranks that do nothing to end them. */
#include "analysis/findings/finder.h"
#include "analysis/findings/verdict_kinds.h"
#include "support/fold.h"

enum mark {
    IS_REACHED = 1, /* from a call that has settled */
    IS_ROOT = 2,
    LEADS_TO_CULPRIT = 4,
    IS_CULPRIT = 8,
};

struct walk {
    const struct wait_graph *graph;
    uint8_t *marks;
    uint8_t *best_proofs; /* of each node's edges */
    uint32_t *stack;
    size_t depth;
};

static bool has_halted(const struct wait_graph *graph, const struct wait_node *node) {
    return node->kind == NODE_RANK && node->snapshot &&
           job_halt_of(graph->job, node->snapshot) != HALT_NONE;
}

/* A rank that is gone; or that has long been outside MPI, or in a call that waits for no rank. */
static bool is_culprit(const struct wait_graph *graph, const struct wait_node *node) {
    if (node->kind != NODE_RANK)
        return false;
    /* Unless only a part of the run was asked for. */
    if (!node->snapshot)
        return graph->job->profile->missing_ranks || job_process_of(graph->job, node->rank);
    if (has_halted(graph, node))
        return true;
    EACH_EDGE (thread, graph, node)
        if (graph->nodes.items[thread->to].edge_count)
            return false;
    return node->snapshot->outside_s >= SETTLED_S;
}

/* What has been matched needs only that the other side runs. */
static bool is_followed(const struct walk *walk, const struct wait_edge *edge) {
    const struct wait_node *to = &walk->graph->nodes.items[edge->to];
    bool is_only_wait = edge->wait && walk->graph->nodes.items[edge->from].edge_count == 1;
    return edge->proof == walk->best_proofs[edge->from] &&
           !(walk->marks[edge->from] & IS_CULPRIT) &&
           (edge->proof != PROOF_MATCHED || is_only_wait || to->kind == NODE_CROWD ||
            has_halted(walk->graph, to));
}

static void mark(struct walk *walk, uint32_t node, enum mark mark) {
    if (!(walk->marks[node] & mark))
        walk->stack[walk->depth++] = node;
    walk->marks[node] |= (uint8_t)mark;
}

static void walk_from_roots(struct walk *walk) {
    const struct wait_graph *graph = walk->graph;
    VECTOR_EACH (edge, graph->edges)
        if (edge->proof > walk->best_proofs[edge->from])
            walk->best_proofs[edge->from] = (uint8_t)edge->proof;
    for (uint32_t at = 0; at < graph->nodes.count; at++) {
        const struct wait_node *node = &graph->nodes.items[at];
        walk->marks[at] = is_culprit(graph, node) ? IS_CULPRIT : 0;
        if (node->kind == NODE_CALL && job_halt_of(graph->job, node->snapshot) == HALT_NONE &&
            (node->call->age_s >= SETTLED_S || node->snapshot->is_dead)) {
            walk->marks[at] = IS_ROOT;
            mark(walk, at, IS_REACHED);
        }
    }
    while (walk->depth) {
        const struct wait_node *node = &graph->nodes.items[walk->stack[--walk->depth]];
        EACH_EDGE (edge, graph, node)
            if (is_followed(walk, edge))
                mark(walk, edge->to, IS_REACHED);
    }
}

static void walk_back_from_culprits(struct walk *walk) {
    const struct wait_graph *graph = walk->graph;
    for (uint32_t at = 0; at < graph->nodes.count; at++)
        if (walk->marks[at] == (IS_CULPRIT | IS_REACHED))
            mark(walk, at, LEADS_TO_CULPRIT);
    while (walk->depth) {
        const struct wait_node *node = &graph->nodes.items[walk->stack[--walk->depth]];
        for (uint32_t at = 0; at < node->incoming_count; at++) {
            const struct wait_edge *edge =
                &graph->edges.items[graph->incoming[node->first_incoming + at]];
            if (is_followed(walk, edge))
                mark(walk, edge->from, LEADS_TO_CULPRIT);
        }
    }
}

static struct label describe_culprit(const struct job_state *job, int32_t rank) {
    const struct snapshot *snapshot = job_snapshot_of(job, rank);
    const struct process *process = job_process_of(job, rank);
    if (!snapshot)
        return !process            ? (struct label){"has left no file"}
               : process->complete ? (struct label){"has finished"}
                                   : (struct label){"has made no MPI call that was seen"};
    struct label label;
    const struct snapshot_call *call = snapshot->calls.count ? snapshot->calls.items : NULL;
    const char *function = call ? snapshot_function(snapshot, call->function) : "";
    enum halt halt = job_halt_of(job, snapshot);
    if (halt != HALT_NONE)
        snprintf(label.text, sizeof label.text, "%s %s%s",
                 halt == HALT_DEAD   ? "died"
                 : snapshot->is_dead ? "was stopped"
                                     : "is stopped",
                 call ? "in " : "outside MPI", function);
    else
        snprintf(label.text, sizeof label.text, "%s been %s%s for %s%s%.120s",
                 snapshot->is_dead ? "had" : "has",
                 !call                            ? "outside MPI"
                 : call->state == MPI_STATE_POLLS ? "polling with "
                                                  : "in ",
                 function, display_seconds(snapshot->outside_s).text,
                 snapshot->busy.function ? ", computing in " : "",
                 fold_label(snapshot->busy.function ? snapshot->busy.function : "").text);
    return label;
}

static bool add_waiting(struct profile *profile, const struct walk *walk) {
    rank_list waiters = {0};
    rank_list culprits = {0};
    bool sound = true;
    for (uint32_t at = 0; sound && at < walk->graph->nodes.count; at++) {
        rank_list *side = walk->marks[at] & IS_ROOT ? &waiters : &culprits;
        if ((walk->marks[at] & LEADS_TO_CULPRIT) && (walk->marks[at] & (IS_ROOT | IS_CULPRIT)))
            sound = VECTOR_APPEND(*side, walk->graph->nodes.items[at].rank);
    }
    rank_list_sort(&waiters);
    rank_list_sort(&culprits);
    if (sound && culprits.count) {
        profile->verdict = (struct finding){.kind = "waiting", .ranks = culprits};
        sound = finding_word(
            profile, &profile->verdict, "Waiting: %s wait%s for %s%s %s.",
            rank_list_named(&waiters).text, waiters.count == 1 ? "s" : "",
            rank_list_named(&culprits).text,
            culprits.count == 1 ? ", which" : display_format(". Rank %d", *culprits.items).text,
            describe_culprit(walk->graph->job, *culprits.items).text);
    } else {
        VECTOR_FREE(culprits);
    }
    VECTOR_FREE(waiters);
    return sound;
}

bool waiting_find(struct profile *profile, const struct wait_graph *graph) {
    size_t count = graph->nodes.count;
    struct walk walk = {graph, calloc(count, 1), calloc(count, 1),
                        calloc(count, sizeof *walk.stack), 0};
    bool sound = walk.marks && walk.best_proofs && walk.stack;
    if (sound) {
        walk_from_roots(&walk);
        walk_back_from_culprits(&walk);
        sound = add_waiting(profile, &walk);
    }
    free(walk.marks);
    free(walk.best_proofs);
    free(walk.stack);
    return sound;
}
