/* The call tree. Nodes belong to the process; each thread that reaches one has a visit to it. */
#include "calls/sink.h"
#include "recorder/store/arena.h"
#include "recorder/store/spool_writer.h"
#include "support/bounds.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/message.h"

struct node {
    uint64_t hash;
    uint64_t key; /* parent and name */
    uint32_t id;
};

static struct table nodes;
static uint32_t node_count;

void tree_forget(void) {
    nodes = table_empty();
    node_count = 0;
}

/* 0 if the tree is full, or memory has run out. */
static uint32_t node_for(uint32_t parent, const struct name *name) {
    uint64_t key = map_pair(parent, name->id);
    struct node *node = NULL;
    TABLE_FIND(node, nodes, hash_word(key), node->key == key);
    if (node)
        return node->id;
    /* The limit leaves room for "(other)" under any node. */
    if (node_count >= (name->is_other ? 2 : 1) * MAX_TREE_NODES ||
        !(node = arena_allocate(sizeof *node)))
        return 0;
    struct spool_node record = {.id = node_count + 1, .parent = parent, .name = name->id};
    if (!spool_add(RECORD_NODE, &record, sizeof record, false))
        return 0;
    *node = (struct node){hash_word(key), key, ++node_count};
    table_add(&nodes, node);
    return node->id;
}

static struct visit *create_visit(struct sink_thread *thread, const struct visit *parent,
                                  const struct name *name) {
    uint32_t node = node_for(parent ? parent->node : 0, name);
    struct visit *visit = node ? arena_allocate(sizeof *visit) : NULL;
    if (!visit)
        return NULL;
    uint64_t hash = visit_hash(parent, name);
    *visit = (struct visit){
        .hash = hash,
        .parent = parent,
        .name = name,
        .salt = hash_word(hash),
        .tally = tally_create(RECORD_NODE_TALLY, thread->id, node),
        .node = node,
    };
    if (visit->tally && name_kind(name) == KIND_LAP)
        visit->laps =
            spool_add(RECORD_LAPS, &(struct spool_laps){.thread = thread->id, .node = node},
                      sizeof *visit->laps, true);
    return visit->tally && table_add(&thread->visits, visit) ? visit : NULL;
}

static struct visit *fold(struct sink_thread *thread, const struct visit *parent,
                          const struct name *name) {
    message_once(
        "the call tree has more than 1,000,000 nodes; the rest are counted as \"(other)\". "
        "Keep changing values out of names such as \"%.40s\"",
        name->key.text);
    spool_count_folded();
    struct name *other = name_other(name_kind(name));
    if ((parent && parent->name->is_other) || !other || !name_write(other))
        return NULL;
    struct visit *visit = visit_find(thread, parent, other);
    return visit ? visit : create_visit(thread, parent, other);
}

COLD struct visit *tree_add_visit(struct sink_thread *thread, const struct visit *parent,
                                  struct name *name) {
    record_lock();
    struct visit *visit = create_visit(thread, parent, name);
    if (!visit && node_count >= MAX_TREE_NODES)
        visit = fold(thread, parent, name);
    else if (!visit)
        spool_count_dropped(thread->id);
    record_unlock();
    return visit;
}

void tree_begin_with_value(struct visit *visit, uint64_t value) {
    tally_apply_reset(visit->tally, NULL, visit->laps);
    if (visit->laps)
        visit->laps->open_iteration = (int64_t)value;
    else if (name_kind(visit->name) == KIND_COPY)
        visit->tally->bytes += value;
}

void tree_end_lap(const struct visit *visit, uint64_t ticks) {
    struct spool_laps *laps = visit->laps;
    const struct spool_lap lap = {laps->open_iteration, ticks};
    if (laps->count < LAPS_AT_EACH_END)
        laps->first[laps->count] = lap;
    laps->last[laps->count % LAPS_AT_EACH_END] = lap;
    if (laps->count < LAPS_SLOWEST) {
        laps->slowest[laps->count] = lap;
    } else {
        struct spool_lap *quickest = laps->slowest;
        for (size_t i = 1; i < LAPS_SLOWEST; i++)
            if (laps->slowest[i].ticks < quickest->ticks)
                quickest = &laps->slowest[i];
        if (ticks > quickest->ticks)
            *quickest = lap;
    }
    keep_order();
    laps->count++;
}
