#include "analysis/profile/profile.h"

#include "analysis/spool/name_text.h"
#include "support/utf8.h"

#include <math.h>
#include <string.h>

const char *profile_find_text(const struct profile *profile, const char *text) {
    return texts_find(&profile->texts, text);
}

const char *profile_text(struct profile *profile, const char *bytes) {
    return texts_get(&profile->texts, bytes);
}

const struct row *profile_find_row(const struct profile *profile, enum profile_table table,
                                   const char *name, enum name_kind kind) {
    return rows_find(&profile->tables[table], profile_find_text(profile, name), kind, NO_ROW);
}

enum profile_table profile_table_of(enum name_kind kind) {
    if (kind == KIND_GPU_KERNEL || kind == KIND_GPU_COPY)
        return PROFILE_GPU_KERNELS;
    if (kind == KIND_ADDED_TIME)
        return PROFILE_ADDED_TIMES;
    return kind == KIND_SECTION ? PROFILE_SECTIONS : PROFILE_FLAT;
}

const struct row *profile_row_like(const struct profile *profile, const struct row *named) {
    return profile_find_row(profile, profile_table_of(named->kind), named->name, named->kind);
}

const struct row *profile_step_of(const struct profile *profile, const struct row *node) {
    return node->kind == KIND_LAP && node->parent != NO_ROW
               ? &profile->tables[PROFILE_NODES].list.items[node->parent]
               : node;
}

char *profile_lap_name(const struct profile *profile, const struct row *node) {
    const struct row *step = profile_step_of(profile, node);
    char *joined = NULL;
    return step == node || asprintf(&joined, "%s/%s", step->name, node->name) < 0 ? NULL : joined;
}

static const char *flat_name(struct profile *profile, const struct row *node) {
    if (node->kind != KIND_LAP || node->parent == NO_ROW)
        return node->name;
    char *joined = profile_lap_name(profile, node);
    const char *name = joined ? profile_text(profile, joined) : NULL;
    free(joined);
    return name;
}

static bool add_to_flat(struct row *flat, const struct row *node, bool is_nested) {
    struct row figures = *node;
    figures.laps = NULL;
    if (is_nested) {
        figures.nested = figures.calls;
        figures.total = figures.min = figures.max = 0;
    }
    VECTOR_EACH (part, node->threads)
        if (!row_add_thread(
                flat, (struct thread_part){part->thread, part->calls, is_nested ? 0 : part->total}))
            return false;
    double overlap = is_nested ? row_metric(node, "overlap_s") : 0;
    return row_add(flat, &figures) && (overlap == 0 || row_add_metric(flat, "overlap_s", -overlap));
}

/* In one process, a row's threads are taken to have run side by side. */
static bool find_overlaps(struct profile *profile, enum profile_table table) {
    VECTOR_EACH (row, profile->tables[table].list) {
        if (profile->processes.count > 1 || row->threads.count < 2)
            continue;
        if (!row_add_metric(row, "overlap_s", 0))
            return false;
        row_find_metric(row, "overlap_s")->value = fmax(row->total - row_thread_spread(row).max, 0);
    }
    return true;
}

bool profile_flatten(struct profile *profile) {
    const struct rows *nodes = &profile->tables[PROFILE_NODES];
    struct rows *flats = &profile->tables[PROFILE_FLAT];
    struct place *places = rows_in_any_tree_order(nodes);
    /* For each flat row, the place where its latest outermost node's subtree ends. */
    uint32_t *ends = calloc(nodes->list.count + 1, sizeof *ends);
    bool sound = places && ends;
    for (uint32_t at = 0; sound && at < nodes->list.count; at++) {
        const struct row *node = &nodes->list.items[places[at].row];
        struct row *flat = rows_get(flats, flat_name(profile, node), node->kind, NO_ROW);
        uint32_t *end = flat ? &ends[flat - flats->list.items] : NULL;
        sound = flat && add_to_flat(flat, node, at < *end);
        if (sound && at >= *end)
            *end = at + places[at].size;
    }
    VECTOR_EACH (flat, flats->list)
        row_join_threads(flat);
    free(ends);
    free(places);
    return sound && find_overlaps(profile, PROFILE_SECTIONS) &&
           find_overlaps(profile, PROFILE_NODES) && find_overlaps(profile, PROFILE_FLAT);
}

bool profile_query(const struct profile *profile, const char *name, lapse_figures *figures) {
    char *valid = text_valid_utf8(name);
    const char *text = valid ? profile_find_text(profile, valid) : NULL;
    free(valid);
    const struct rows *flats = &profile->tables[PROFILE_FLAT];
    const struct row *row =
        rows_find(&profile->tables[PROFILE_SECTIONS], text, KIND_SECTION, NO_ROW);
    if (!row || !row->calls)
        row = rows_find(flats, text, KIND_REGION, NO_ROW);
    /* One label may be that of a for and of a reduce. */
    struct row kernels = {0};
    VECTOR_EACH (flat, flats->list)
        if (flat->name == text)
            row_add_figures(&kernels, flat);
    row = row && row->calls ? row : &kernels;
    if (!row->calls)
        return false;
    lapse_figures found = {
        .size = figures->size,
        .calls = row->calls,
        .unfinished = row->unfinished,
        .total_s = row->total,
        .mean_s = row_mean(row),
        .min_s = row->min,
        .max_s = row->max,
        .median_s = fmax(row_quantile(row, 0.5), 0),
        .p99_s = fmax(row_quantile(row, 0.99), 0),
    };
    memcpy(figures, &found, figures->size < sizeof found ? figures->size : sizeof found);
    return true;
}

void profile_free_findings(struct profile *profile) {
    VECTOR_EACH (finding, profile->findings)
        VECTOR_FREE(finding->ranks);
    VECTOR_FREE(profile->findings);
    VECTOR_FREE(profile->verdict.ranks);
    profile->verdict = (struct finding){0};
}

void profile_free_snapshots(struct profile *profile) {
    VECTOR_EACH (snapshot, profile->snapshots)
        snapshot_release(*snapshot);
    VECTOR_FREE(profile->snapshots);
}

void profile_free(struct profile *profile) {
    profile_free_findings(profile);
    profile_free_snapshots(profile);
    mpi_figures_free(&profile->mpi);
    for (size_t table = 0; table < PROFILE_TABLES; table++)
        rows_free(&profile->tables[table]);
    VECTOR_EACH (thread, profile->threads)
        VECTOR_FREE(thread->open);
    VECTOR_FREE(profile->threads);
    VECTOR_FREE(profile->processes);
    VECTOR_FREE(profile->series);
    VECTOR_FREE(profile->latest);
    VECTOR_FREE(profile->by_rank.parts);
    VECTOR_FREE(profile->by_rank.cells);
    texts_free(&profile->texts);
    *profile = (struct profile){0};
}
