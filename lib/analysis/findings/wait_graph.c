#include "analysis/findings/wait_graph.h"

#include "support/hash.h"

#include <math.h>

/* A running process is read whole in less time than this. */
static const double STEADY_S = 0.5;
/* Where counts prove nothing, a call may be slow only because its messages are large. */
static const double SLOW_MEGABYTES_PER_SECOND = 10;

enum {
    MOST_CROWD_EDGES = 1 << 22
};

static const uint64_t EVERY_MEMBER = UINT64_MAX;

struct builder {
    struct wait_graph *graph;
    bool ignores_free_threads;
    struct map rank_nodes, crowd_nodes;
    double latest_entry_unix_s; /* of the calls that have settled */
    size_t crowd_edges;
    bool failed;
};

/* Without memory these give the unknown node, and the graph is thrown away. */
static uint32_t add_node(struct builder *builder, struct wait_node node) {
    bool added = VECTOR_APPEND(builder->graph->nodes, node);
    builder->failed |= !added;
    return added ? (uint32_t)builder->graph->nodes.count - 1 : 0;
}

static uint32_t node_by_key(struct builder *builder, struct map *known, uint64_t key,
                            struct wait_node node) {
    uint32_t number = (uint32_t)map_get(known, key);
    if (!number && (number = add_node(builder, node)))
        builder->failed |= !map_put(known, key, number);
    return number;
}

static uint32_t rank_node(struct builder *builder, int32_t rank) {
    return node_by_key(builder, &builder->rank_nodes, (uint64_t)rank,
                       (struct wait_node){NODE_RANK, rank,
                                          job_snapshot_of(builder->graph->job, rank),
                                          .is_closed = true});
}

static uint32_t crowd_node(struct builder *builder, uint64_t communicator, uint64_t ordinal,
                           enum proof proof) {
    uint64_t parts[] = {communicator, ordinal, proof};
    return node_by_key(builder, &builder->crowd_nodes, hash_bytes(parts, sizeof parts, 0),
                       (struct wait_node){NODE_CROWD, .communicator = communicator,
                                          .ordinal = ordinal, .proof = proof, .is_closed = true});
}

static void add_edge(struct builder *builder, struct wait_edge edge) {
    bool added = VECTOR_APPEND(builder->graph->edges, edge);
    builder->failed |= !added;
    builder->graph->nodes.items[edge.from].edge_count += added;
}

/* A dead process's file is at rest, however young the call. */
static bool is_blocked(const struct snapshot *snapshot, const struct snapshot_call *call) {
    return call->state != MPI_STATE_POLLS &&
           (call->age_s >= STEADY_S || (snapshot->is_dead && snapshot->lag_s == 0));
}

static double seconds_running_in(const struct snapshot *snapshot,
                                 const struct snapshot_call *call) {
    return call->age_s - snapshot->unheard_s;
}

static void link_rank(struct builder *builder, uint32_t from, struct wait_node node) {
    const struct snapshot *snapshot = node.snapshot;
    if (!snapshot)
        return;
    bool is_threaded = (snapshot->flags & MPI_THREADS_MAY_CALL) && !builder->ignores_free_threads;
    bool has_free_thread = snapshot->has_free_thread;
    VECTOR_EACH (call, snapshot->calls) {
        has_free_thread |= !is_blocked(snapshot, call);
        if (is_blocked(snapshot, call))
            add_edge(builder,
                     (struct wait_edge){
                         from,
                         add_node(builder, (struct wait_node){NODE_CALL, node.rank, snapshot, call,
                                                              .is_closed = false}),
                         is_threaded ? PROOF_POSSIBLE : PROOF_NEEDED, NULL});
    }
    if (is_threaded && has_free_thread && builder->graph->nodes.items[from].edge_count)
        add_edge(builder, (struct wait_edge){from, 0, PROOF_POSSIBLE, NULL});
}

/* A member with no snapshot has finished, and so has been through MPI_Finalize, or left no file. */
static bool has_absent_member(const struct job_state *job, const struct snapshot *snapshot,
                              const struct spool_mpi_wait *wait) {
    const struct member *first = NULL;
    size_t count = job_members_of(job, wait->communicator, &first);
    return !count || first->communicator->collectives < wait->ordinal ||
           ((int64_t)count < first->communicator->size && !snapshot->is_finalizing);
}

static struct wait_edge edge_of_wait(struct builder *builder, uint32_t from,
                                     const struct snapshot *snapshot,
                                     const struct spool_mpi_wait *wait) {
    const struct job_state *job = builder->graph->job;
    struct wait_edge edge = {from, 0, PROOF_POSSIBLE, wait};
    bool is_message = wait->kind == MPI_WAIT_SEND || wait->kind == MPI_WAIT_RECEIVE;
    if (is_message && wait->peer >= 0) {
        edge.to = rank_node(builder, wait->peer);
        edge.proof = job_judge_message(job, snapshot, wait);
    } else if (wait->kind == MPI_WAIT_UNKNOWN || wait->communicator == MPI_ID_NONE) {
        return edge;
    } else if (is_message) {
        if (wait->peer == MPI_PEER_ANY)
            edge.to = crowd_node(builder, wait->communicator, EVERY_MEMBER, PROOF_POSSIBLE);
    } else if (has_absent_member(job, snapshot, wait)) {
        edge.proof = wait->kind == MPI_WAIT_FOR_ALL ? PROOF_NEEDED : PROOF_POSSIBLE;
        edge.to = crowd_node(builder, wait->communicator, wait->ordinal, edge.proof);
    } else {
        edge.proof = PROOF_MATCHED;
        edge.to = crowd_node(builder, wait->communicator, EVERY_MEMBER, PROOF_MATCHED);
    }
    return edge;
}

/* The call has been seen not to end, for longer than its messages could take, and at a moment when
 * all the other settled calls had begun. */
static bool has_outlasted_its_messages(const struct builder *builder, struct wait_node node) {
    const struct snapshot *snapshot = node.snapshot;
    double megabytes = 0;
    for (uint32_t at = 0; at < node.call->wait_count; at++)
        megabytes += snapshot->waits.items[node.call->first_wait + at].megabytes;
    return seconds_running_in(snapshot, node.call) >=
               SETTLED_S + megabytes / SLOW_MEGABYTES_PER_SECOND &&
           snapshot->end_unix_s - snapshot->unheard_s > builder->latest_entry_unix_s;
}

static void link_call(struct builder *builder, uint32_t from, struct wait_node node) {
    bool takes_any = node.call->state == MPI_STATE_WAITS_FOR_ANY && node.call->wait_count > 1;
    bool has_outlasted = has_outlasted_its_messages(builder, node);
    uint32_t matched = 0;
    for (uint32_t at = 0; at < node.call->wait_count; at++) {
        struct wait_edge edge = edge_of_wait(
            builder, from, node.snapshot, &node.snapshot->waits.items[node.call->first_wait + at]);
        if (takes_any && edge.proof == PROOF_NEEDED)
            edge.proof = PROOF_POSSIBLE;
        matched += edge.proof == PROOF_MATCHED;
        add_edge(builder, edge);
    }
    builder->graph->nodes.items[from].is_closed =
        has_outlasted && (takes_any ? !matched : matched < node.call->wait_count);
}

static void link_crowd(struct builder *builder, uint32_t from, struct wait_node node) {
    const struct job_state *job = builder->graph->job;
    const struct member *members = NULL;
    size_t count = job_members_of(job, node.communicator, &members);
    size_t size =
        count && members->communicator->size > 0 ? (size_t)members->communicator->size : 0;
    /* Only MPI_COMM_WORLD's members are known without their own word. */
    bool lists_rest = count < size && node.communicator == MPI_ID_WORLD;
    size_t work = lists_rest ? size : count;
    if (builder->crowd_edges + work > MOST_CROWD_EDGES) {
        count = 0;
        lists_rest = false;
    }
    for (size_t at = 0; at < count && members[at].communicator->collectives < node.ordinal; at++) {
        builder->crowd_edges++;
        add_edge(builder, (struct wait_edge){from, rank_node(builder, members[at].snapshot->rank),
                                             node.proof, NULL});
    }
    builder->crowd_edges += lists_rest ? size : 0;
    for (int32_t rank = 0; lists_rest && (size_t)rank < size; rank++) {
        const struct snapshot *snapshot = job_snapshot_of(job, rank);
        if (!snapshot || !snapshot->communicators.count)
            add_edge(builder, (struct wait_edge){from, rank_node(builder, rank), node.proof, NULL});
    }
    if (!lists_rest && (!count || count < size))
        add_edge(builder, (struct wait_edge){from, 0, node.proof, NULL});
}

static bool index_incoming(struct wait_graph *graph) {
    if (!(graph->incoming = calloc(graph->edges.count + 1, sizeof *graph->incoming)))
        return false;
    VECTOR_EACH (edge, graph->edges)
        graph->nodes.items[edge->to].incoming_count++;
    uint32_t next = 0;
    VECTOR_EACH (node, graph->nodes) {
        node->first_incoming = next;
        next += node->incoming_count;
        node->incoming_count = 0;
    }
    VECTOR_EACH (edge, graph->edges) {
        struct wait_node *to = &graph->nodes.items[edge->to];
        graph->incoming[to->first_incoming + to->incoming_count++] =
            (uint32_t)(edge - graph->edges.items);
    }
    return true;
}

/* Starts with every node stuck, and frees those that nothing stuck holds, until none is left. */
static bool find_stuck_nodes(struct wait_graph *graph) {
    uint32_t *needs = calloc(2 * graph->nodes.count, sizeof *needs);
    if (!needs)
        return false;
    uint32_t *freed = needs + graph->nodes.count;
    size_t freed_count = 0;
    VECTOR_EACH (edge, graph->edges)
        needs[edge->from] += edge->proof == PROOF_NEEDED;
    for (uint32_t at = 0; at < graph->nodes.count; at++) {
        struct wait_node *node = &graph->nodes.items[at];
        node->is_stuck = needs[at] || (node->is_closed && node->edge_count);
        if (!node->is_stuck)
            freed[freed_count++] = at;
    }
    while (freed_count) {
        const struct wait_node *node = &graph->nodes.items[freed[--freed_count]];
        for (uint32_t at = 0; at < node->incoming_count; at++) {
            const struct wait_edge *edge =
                &graph->edges.items[graph->incoming[node->first_incoming + at]];
            needs[edge->from] -= edge->proof == PROOF_NEEDED;
            if (!needs[edge->from] && graph->nodes.items[edge->from].is_stuck) {
                graph->nodes.items[edge->from].is_stuck = false;
                freed[freed_count++] = edge->from;
            }
        }
    }
    free(needs);
    return true;
}

bool wait_graph_build(struct wait_graph *graph, const struct job_state *job,
                      bool ignores_free_threads) {
    *graph = (struct wait_graph){.job = job};
    struct builder builder = {.graph = graph, .ignores_free_threads = ignores_free_threads};
    add_node(&builder, (struct wait_node){.kind = NODE_UNKNOWN});
    VECTOR_EACH (entry, job->profile->snapshots) {
        if ((*entry)->has_mpi)
            rank_node(&builder, (*entry)->rank);
        VECTOR_EACH (call, (*entry)->calls)
            if (call->state != MPI_STATE_POLLS && seconds_running_in(*entry, call) >= SETTLED_S)
                builder.latest_entry_unix_s =
                    fmax(builder.latest_entry_unix_s, (*entry)->end_unix_s - call->age_s);
    }
    /* Linking a node adds others, which get their turn. */
    for (uint32_t at = 1; !builder.failed && at < graph->nodes.count; at++) {
        graph->nodes.items[at].first_edge = (uint32_t)graph->edges.count;
        struct wait_node node = graph->nodes.items[at];
        (node.kind == NODE_RANK   ? link_rank
         : node.kind == NODE_CALL ? link_call
                                  : link_crowd)(&builder, at, node);
    }
    map_free(&builder.rank_nodes);
    map_free(&builder.crowd_nodes);
    return !builder.failed && index_incoming(graph) && find_stuck_nodes(graph);
}

void wait_graph_free(struct wait_graph *graph) {
    VECTOR_FREE(graph->nodes);
    VECTOR_FREE(graph->edges);
    free(graph->incoming);
}
