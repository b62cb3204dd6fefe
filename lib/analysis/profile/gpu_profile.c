#include "analysis/profile/gpu_profile.h"

#include "analysis/spool/name_text.h"

#include <math.h>

struct builder {
    struct profile *profile;
    const struct spool *spool;
    struct spool_nodes *nodes;
    struct map charged; /* a section's text -> the last tally that was added to it */
};

static enum name_kind kind_of(const struct builder *builder, const struct tree_node *node) {
    return (enum name_kind)spool_name_of(builder->spool, node->name)->kind;
}

static struct row *row_for(struct builder *builder, enum profile_table table,
                           const struct tree_node *node, uint32_t parent) {
    return rows_get(&builder->profile->tables[table], nodes_text(builder->nodes, node->name),
                    kind_of(builder, node), parent);
}

/* Where the record's figures belong; NULL if it has none, or they are from before a reset. */
static struct tree_node *node_of(const struct builder *builder, const struct spool_record *record) {
    const struct spool_gpu_tally *tally = (const struct spool_gpu_tally *)record;
    if (record->type != RECORD_GPU_TALLY || tally->epoch != (uint32_t)builder->spool->header.epoch)
        return NULL;
    return tally->count && tally->node ? nodes_find(builder->nodes, tally->node) : NULL;
}

static bool is_work(enum name_kind kind) {
    return kind == KIND_GPU_KERNEL || kind == KIND_GPU_COPY;
}

/* The innermost region above a kernel or copy, or NULL. */
static struct tree_node *region_of(const struct builder *builder, const struct tree_node *work) {
    struct tree_node *node = nodes_parent(builder->nodes, work);
    while (node && kind_of(builder, node) == KIND_SECTION)
        node = nodes_parent(builder->nodes, node);
    return node;
}

static bool add_regions(struct builder *builder) {
    VECTOR_EACH (record, builder->spool->records) {
        const struct tree_node *work = node_of(builder, *record);
        if (work && is_work(kind_of(builder, work)))
            nodes_use(builder->nodes, region_of(builder, work));
    }
    return nodes_add_rows(builder->nodes, PROFILE_GPU_NODES);
}

/* Calls `add` once for each name among the sections above `leaf`. */
static bool add_to_sections(struct builder *builder, const struct tree_node *leaf,
                            bool (*add)(struct builder *, const struct tree_node *section,
                                        const struct row *figures),
                            const struct row *figures) {
    for (const struct tree_node *node = nodes_parent(builder->nodes, leaf); node;
         node = nodes_parent(builder->nodes, node)) {
        if (kind_of(builder, node) != KIND_SECTION)
            continue;
        uint64_t key = (uintptr_t)nodes_text(builder->nodes, node->name);
        if (map_get(&builder->charged, key) != (uintptr_t)leaf &&
            (!map_put(&builder->charged, key, (uintptr_t)leaf) || !add(builder, node, figures)))
            return false;
    }
    return true;
}

static bool add_figures(struct row *row, const struct row *figures) {
    return row && row_add(row, figures);
}

static bool charge_section(struct builder *builder, const struct tree_node *section,
                           const struct row *figures) {
    return add_figures(row_for(builder, PROFILE_GPU_SECTIONS, section, NO_ROW), figures);
}

static double seconds_of(double nanoseconds) {
    return fmin(fmax(nanoseconds, 0), 1e27) * 1e-9;
}

static bool charge_work(struct builder *builder, const struct tree_node *work, struct row *charge) {
    if (!add_to_sections(builder, work, charge_section, charge))
        return false;
    struct rows *regions = &builder->profile->tables[PROFILE_GPU_NODES];
    const struct tree_node *region = region_of(builder, work);
    charge->self = charge->total;
    return add_figures(region ? &regions->list.items[region->row]
                              : rows_get(regions, profile_text(builder->profile, GPU_NO_REGION),
                                         KIND_REGION, NO_ROW),
                       charge);
}

static bool add_work(struct builder *builder, const struct tree_node *work,
                     const struct spool_gpu_tally *tally) {
    struct row own = {.calls = tally->count,
                      .total = seconds_of(tally->sum),
                      .min = seconds_of(tally->min),
                      .max = seconds_of(tally->max)};
    /* Where work is charged, the calls are kernels, and the total has the copies' time too. */
    bool is_copy = kind_of(builder, work) == KIND_GPU_COPY;
    struct row charge = {.calls = is_copy ? 0 : own.calls, .total = own.total};
    bool added = row_add_count(&own, "untimed", tally->untimed) &&
                 row_add_count(&own, "bytes", tally->bytes) &&
                 (!is_copy || (row_add_count(&charge, "copies", own.calls) &&
                               row_add_metric(&charge, "copy_s", own.total))) &&
                 row_add_count(&charge, "bytes", tally->bytes) &&
                 row_add_count(&charge, "untimed", tally->untimed) &&
                 add_figures(row_for(builder, PROFILE_GPU_KERNELS, work, NO_ROW), &own) &&
                 charge_work(builder, work, &charge);
    row_free(&own);
    row_free(&charge);
    return added;
}

static bool add_children_to_parents(struct rows *regions) {
    for (size_t at = regions->list.count; at-- > 0;) {
        struct row child = regions->list.items[at];
        child.self = 0;
        if (child.parent != NO_ROW && !row_add(&regions->list.items[child.parent], &child))
            return false;
    }
    return true;
}

/* `subject` may be NULL, for want of memory. Its count is that of its ranges. */
static bool add_values_under(struct rows *rows, const struct row *subject,
                             const struct row *values) {
    uint32_t parent = subject ? (uint32_t)(subject - rows->list.items) : NO_ROW;
    struct row *row = subject ? rows_get(rows, values->name, KIND_METRIC, parent) : NULL;
    if (!row || !rows->list.items)
        return false;
    row_add_figures(row, values);
    if (row->calls > rows->list.items[parent].calls)
        rows->list.items[parent].calls = row->calls;
    return true;
}

static bool add_values_to(struct builder *builder, const struct tree_node *subject,
                          const struct row *values) {
    return add_values_under(&builder->profile->tables[PROFILE_GPU_METRICS],
                            row_for(builder, PROFILE_GPU_METRICS, subject, NO_ROW), values);
}

static bool add_metric(struct builder *builder, const struct tree_node *metric,
                       const struct spool_gpu_tally *tally) {
    const struct row values = {.name = nodes_text(builder->nodes, metric->name),
                               .calls = tally->count,
                               .total = tally->sum,
                               .min = tally->min,
                               .max = tally->max};
    struct rows *rows = &builder->profile->tables[PROFILE_GPU_METRICS];
    const char *all = profile_text(builder->profile, GPU_ALL_RANGES);
    const struct tree_node *kernel = nodes_parent(builder->nodes, metric);
    return add_values_under(rows, rows_get(rows, all, KIND_REGION, NO_ROW), &values) &&
           add_to_sections(builder, metric, add_values_to, &values) &&
           (!kernel || kind_of(builder, kernel) != KIND_GPU_KERNEL ||
            add_values_to(builder, kernel, &values));
}

static bool add_tally(struct builder *builder, const struct spool_record *record) {
    const struct tree_node *node = node_of(builder, record);
    const struct spool_gpu_tally *tally = (const struct spool_gpu_tally *)record;
    enum name_kind kind = node ? kind_of(builder, node) : KIND_END;
    if (is_work(kind))
        return add_work(builder, node, tally);
    if (kind == KIND_METRIC)
        return add_metric(builder, node, tally);
    return kind != KIND_COUNTER || add_figures(row_for(builder, PROFILE_GPU_LOSSES, node, NO_ROW),
                                               &(struct row){.calls = tally->count});
}

bool gpu_profile_from_spool(struct spool_nodes *nodes) {
    struct profile *profile = nodes->profile;
    struct builder builder = {profile, nodes->spool, nodes, {0}};
    bool sound = add_regions(&builder);
    VECTOR_EACH (record, nodes->spool->records)
        sound = sound && add_tally(&builder, *record);
    sound = sound && add_children_to_parents(&profile->tables[PROFILE_GPU_NODES]);
    map_free(&builder.charged);
    /* These are the timer's to tell. */
    rows_free(&profile->tables[PROFILE_MEMORY]);
    profile->uninstrumented_min_s = profile->uninstrumented_max_s = 0;
    profile->overhead_s = profile->overhead_share = 0;
    return sound;
}

bool gpu_profile_is_alone(const struct profile *profile) {
    size_t rows[2] = {0};
    for (enum profile_table table = 0; table < PROFILE_METADATA; table++)
        rows[profile_table_is_gpu(table)] += profile->tables[table].list.count;
    return rows[true] && !rows[false];
}
