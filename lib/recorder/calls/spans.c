#include "recorder/calls/spans.h"

#include "recorder/calls/lap_series.h"
#include "recorder/store/lock.h"
#include "recorder/store/names.h"
#include "recorder/store/records.h"
#include "support/arena.h"
#include "support/bounds.h"
#include "support/hash.h"

/* In the name_id of a root that stands for another thread's node. */
#define FOREIGN_ROOT (UINT32_C(1) << 31)

COLD void span_tell_watcher(struct thread *thread) {
    thread->watched = LOAD(*thread->watch.word);
    thread->watch.moved(thread->watch.context, thread->top->figures.common.subject);
}

bool span_filter_begin(struct node_tally *node) {
    if (!(node->flags & TALLY_IS_UNTRACED) && filter_begin(node->flags & FILTER_MASK))
        return true;
    node->flags |= TALLY_IS_UNTRACED;
    return false;
}

uint64_t span_end_flagged(struct node_tally *node, uint64_t now) {
    uint64_t ticks = ticks_between(since_reset(node->figures.common.stamp), now);
    if (node->flags & TALLY_HAS_LAPS)
        node_add_lap(node, node->laps->open_iteration, now, ticks);
    if (node->flags & FILTER_MASK && !(node->flags & TALLY_IS_UNTRACED))
        filter_end(node->flags & FILTER_MASK);
    node->flags &= FILTER_MASK | TALLY_HAS_LAPS;
    return ticks;
}

static uint64_t hash_of_place(const struct node_tally *parent, uint32_t name) {
    return hash_word((uintptr_t)parent + ((uint64_t)name << 40) + name);
}

static uint64_t hash_of_node(const void *entry) {
    const struct node_tally *node = entry;
    return hash_of_place(node->parent, node->name_id);
}

static struct node_tally *find(const struct thread *thread, const struct node_tally *parent,
                               uint32_t name) {
    struct node_tally *node = NULL;
    TABLE_FIND(node, thread->nodes, hash_of_place(parent, name),
               node->parent == parent && node->name_id == name);
    return node;
}

bool span_is_at_nesting_limit(const struct thread *thread) {
    size_t depth = 0;
    for (const struct node_tally *node = thread->top; node->figures.token; node = node->parent)
        depth++;
    return depth >= MAX_NESTING;
}

static void describe(struct node_tally *node, const struct spool_name *name,
                     const struct spool_name *file) {
    node->name_id = name->id;
    node->kind = (uint8_t)name->kind;
    node->flags = (uint8_t)filter_for(name);
    node->name = name;
    if (name_is_other(name)) {
        node->kind = 0;
    } else if (name->category || name->file) {
        node->kind |= KIND_WITH_ATTRIBUTES;
        node->file = file;
    } else if (name->kind == KIND_LAP || strlen(name->text) >= sizeof node->text) {
        node->kind |= KIND_BY_NAME;
    } else {
        memcpy(node->text, name->text, strlen(name->text) + 1);
    }
}

static struct node_tally *create(struct thread *thread, uint32_t id, const struct spool_name *name,
                                 const struct spool_name *file) {
    struct node_tally fresh = {.figures.common = {.epoch = (uint32_t)LOAD(spool_head->epoch),
                                                  .min = UINT64_MAX,
                                                  .thread = thread->tallies_id,
                                                  .subject = id},
                               .parent = thread->top,
                               .first_child = &no_node,
                               .next = &no_node};
    describe(&fresh, name, file);
    struct node_tally *node = records_add(RECORD_NODE_FIGURES, &fresh, sizeof fresh, true);
    time_series_prepare(SERIES_OF_NODE);
    if (node && name->kind == KIND_LAP && (node->laps = lap_tally_add(thread->tallies_id, id)))
        node->flags |= TALLY_HAS_LAPS;
    return node && table_add(&thread->nodes, node, hash_of_node) ? node : NULL;
}

COLD static struct node_tally *add_child(struct thread *thread, const struct spool_name *name,
                                         const struct spool_name *file) {
    const struct node_tally *parent = thread->top;
    if (span_is_at_nesting_limit(thread))
        return NULL;
    /* Once, where each step would otherwise take it. */
    record_lock();
    const struct spool_name *given = name;
    uint32_t id = node_intern(parent->figures.common.subject, &name);
    struct node_tally *node = name == given ? NULL : find(thread, parent, name->id);
    if (id && !node)
        node = create(thread, id, name, file);
    record_unlock();
    if (!node && name == given)
        spool_count_dropped(1);
    return node;
}

struct node_tally *span_child(struct thread *thread, const struct spool_name *name,
                              const struct spool_name *file) {
    if (UNLIKELY(!name || thread->excess_depth))
        return NULL;
    struct node_tally *node = find(thread, thread->top, name->id);
    if (UNLIKELY(!node) && !(node = add_child(thread, name, file)))
        return NULL;
    return *thread->guess = node;
}

void span_nest_under(struct thread *thread, uint32_t id) {
    if (thread->top->figures.token || thread->top->figures.common.subject == id)
        return;
    struct node_tally *root = id ? find(thread, NULL, id | FOREIGN_ROOT) : &thread->root;
    if (!root) {
        record_lock();
        if ((root = arena_allocate(sizeof *root))) {
            *root = (struct node_tally){.figures.common.subject = id,
                                        .first_child = &no_node,
                                        .name_id = id | FOREIGN_ROOT};
            table_add(&thread->nodes, root, hash_of_node);
        }
        record_unlock();
    }
    span_keep_watch(thread);
    thread->top = root ? root : &thread->root;
    span_expect(thread, &thread->top->first_child);
}
