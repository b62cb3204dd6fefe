/* Who waits for whom. A rank's node leads to its threads' calls. A call leads to ranks, or to a
 * crowd of them, which keeps the edges of a collective as few as its members. */
#ifndef LAPSE_ANALYSIS_FINDINGS_WAIT_GRAPH_H
#define LAPSE_ANALYSIS_FINDINGS_WAIT_GRAPH_H

#include "analysis/findings/job_state.h"

enum wait_node_kind {
    NODE_UNKNOWN, /* whatever cannot be seen. It is node 0 */
    NODE_RANK,
    NODE_CALL,
    NODE_CROWD,
};

struct wait_edge {
    uint32_t from, to;
    enum proof proof;
    const struct spool_mpi_wait *wait; /* from a call */
};

struct wait_node {
    enum wait_node_kind kind;
    int32_t rank;
    const struct snapshot *snapshot; /* or NULL */
    const struct snapshot_call *call;
    /* A crowd is the members that have begun fewer collectives than `ordinal`. */
    uint64_t communicator, ordinal;
    enum proof proof; /* of a crowd's edges */
    uint32_t first_edge, edge_count;
    uint32_t first_incoming, incoming_count;
    /* A node is stuck if it needs a stuck node. One that is `closed` is stuck also if all its edges
     * lead to stuck nodes: nothing else could end its wait. */
    bool is_closed, is_stuck;
};

struct wait_graph {
    const struct job_state *job;
    VECTOR(struct wait_node) nodes;
    VECTOR(struct wait_edge) edges;
    uint32_t *incoming; /* numbers of edges */
};

/* If `ignores_free_threads`, a rank with a thread that waits counts as waiting, whatever its other
 * threads may do. False without memory. */
bool wait_graph_build(struct wait_graph *graph, const struct job_state *job,
                      bool ignores_free_threads);
void wait_graph_free(struct wait_graph *graph);

#define EACH_EDGE(edge, graph, node)                                                               \
    for (const struct wait_edge *edge =                                                            \
             (node)->edge_count ? (graph)->edges.items + (node)->first_edge : NULL;                \
         edge && edge < (graph)->edges.items + (node)->first_edge + (node)->edge_count; edge++)

#endif
