#include "analysis/findings/wait_cycle.h"

enum {
    /* A search from every rank takes quadratic time. After this, the best so far is taken. */
    MOST_STEPS = 20 * 1000 * 1000
};

struct visit {
    uint32_t waiters; /* followed edges that lead here; 0 if the node can be on no cycle */
    int best;         /* the weight of the edges that are followed from here */
    uint32_t start;   /* of the search that came by last */
    uint32_t length;
    uint32_t previous;            /* a rank's node */
    const struct wait_edge *edge; /* of that rank's call */
};

struct search {
    const struct wait_graph *graph;
    struct visit *visits;
    uint32_t *queue;
    size_t queued, steps;
    uint32_t start;
    wait_cycle *cycle;
    bool has_closed, failed;
};

/* What is proved comes first. A send comes last, as MPI may have buffered it. */
static int weight_of(const struct wait_graph *graph, const struct wait_edge *edge) {
    if (!graph->nodes.items[edge->from].is_stuck || !graph->nodes.items[edge->to].is_stuck ||
        edge->proof == PROOF_MATCHED)
        return 0;
    return edge->proof == PROOF_NEEDED                       ? 3
           : edge->wait && edge->wait->kind == MPI_WAIT_SEND ? 1
                                                             : 2;
}

static bool is_followed(const struct search *search, const struct wait_edge *edge) {
    int weight = weight_of(search->graph, edge);
    return weight && weight == search->visits[edge->from].best;
}

/* Most stuck ranks only wait for a cycle, and nobody waits for them. */
static void drop_tails(struct search *search) {
    const struct wait_graph *graph = search->graph;
    VECTOR_EACH (edge, graph->edges) {
        int weight = weight_of(graph, edge);
        int *best = &search->visits[edge->from].best;
        *best = weight > *best ? weight : *best;
    }
    VECTOR_EACH (edge, graph->edges)
        search->visits[edge->to].waiters += is_followed(search, edge);
    for (uint32_t at = 0; at < graph->nodes.count; at++)
        if (!search->visits[at].waiters)
            search->queue[search->queued++] = at;
    while (search->queued) {
        const struct wait_node *node = &graph->nodes.items[search->queue[--search->queued]];
        EACH_EDGE (edge, graph, node)
            if (is_followed(search, edge) && !--search->visits[edge->to].waiters)
                search->queue[search->queued++] = edge->to;
    }
}

static void close_cycle(struct search *search, uint32_t last, const struct wait_edge *edge) {
    size_t length = search->visits[last].length;
    search->has_closed = true;
    if (!VECTOR_EXTEND(*search->cycle, length)) {
        search->failed = true;
        return;
    }
    search->cycle->count = length;
    for (uint32_t node = last; length--; node = search->visits[node].previous) {
        search->cycle->items[length] = edge;
        edge = search->visits[node].edge;
    }
}

static void reach(struct search *search, uint32_t from, const struct wait_edge *edge, uint32_t to) {
    struct visit *visit = &search->visits[to];
    search->steps++;
    if (to == search->start && !search->has_closed) {
        close_cycle(search, from, edge);
    } else if (visit->start != search->start) {
        *visit = (struct visit){visit->waiters, visit->best,
                                search->start,  search->visits[from].length + 1,
                                from,           edge};
        search->queue[search->queued++] = to;
    }
}

static void follow_wait(struct search *search, uint32_t rank, const struct wait_edge *edge) {
    const struct wait_graph *graph = search->graph;
    const struct wait_node *crowd = &graph->nodes.items[edge->to];
    if (crowd->kind != NODE_CROWD) {
        reach(search, rank, edge, edge->to);
        return;
    }
    if (search->visits[edge->to].start == search->start)
        return;
    /* A rank that receives from any rank does not wait for itself, but another may wait for it. */
    if (rank != search->start)
        search->visits[edge->to].start = search->start;
    EACH_EDGE (member, graph, crowd)
        if (is_followed(search, member) && (member->to != rank || crowd->edge_count == 1))
            reach(search, rank, edge, member->to);
}

/* Breadth first, for a cycle through `start` that is shorter than the best so far. */
static void search_from(struct search *search, uint32_t start) {
    const struct wait_graph *graph = search->graph;
    search->start = search->visits[start].start = start;
    search->visits[start].length = 1;
    search->has_closed = false;
    search->queue[0] = start;
    search->queued = 1;
    for (size_t at = 0; at < search->queued && !search->has_closed; at++) {
        uint32_t rank = search->queue[at];
        if (search->cycle->count && search->visits[rank].length >= search->cycle->count)
            return;
        EACH_EDGE (thread, graph, &graph->nodes.items[rank])
            EACH_EDGE (edge, graph, &graph->nodes.items[thread->to])
                if (is_followed(search, edge))
                    follow_wait(search, rank, edge);
    }
}

bool wait_cycle_find(wait_cycle *cycle, const struct wait_graph *graph) {
    size_t count = graph->nodes.count;
    struct search search = {.graph = graph,
                            .visits = calloc(count, sizeof *search.visits),
                            .queue = calloc(count, sizeof *search.queue),
                            .cycle = cycle};
    search.failed = !search.visits || !search.queue;
    if (!search.failed)
        drop_tails(&search);
    for (uint32_t at = 1;
         !search.failed && at < count && (!cycle->count || search.steps < MOST_STEPS); at++)
        if (graph->nodes.items[at].kind == NODE_RANK && search.visits[at].waiters)
            search_from(&search, at);
    free(search.visits);
    free(search.queue);
    return !search.failed;
}
