/* Makes a profile from a spool's records. Every id in them is looked up, never trusted. */
#include "analysis/profile/cpu_profile.h"
#include "analysis/profile/gpu_profile.h"
#include "analysis/profile/profile_totals.h"
#include "analysis/profile/series_spool.h"
#include "support/message.h"
#include "support/numbers.h"

#include <math.h>
#include <string.h>

struct builder {
    struct profile *profile;
    const struct spool *spool;
    uint64_t last_tick;
    struct spool_nodes nodes;
    /* By the spool's ids. Each number is an index from 1. */
    struct map thread_numbers;
    struct map stale_sections; /* by thread and name: tallies from before a reset */
    struct map lap_rows;       /* by thread and node, for tallies of this epoch */
    struct map open_laps;      /* by thread and node: the span's number on its thread */
    struct map space_records, counter_stamps;
};

#define AS(type, record) ((const struct type *)(record))

static double seconds_since(const struct builder *builder, uint64_t tick) {
    tick = larger(tick, builder->spool->header.start_tick);
    return spool_seconds(builder->spool, larger(builder->last_tick, tick) - tick);
}

static bool is_current(const struct builder *builder, const struct spool_tally *tally) {
    return tally->epoch == (uint32_t)builder->spool->header.epoch;
}

static bool has_news(const struct builder *builder, const struct spool_tally *tally) {
    return tally->open || (is_current(builder, tally) && (tally->calls || tally->unmatched));
}

static struct profile_thread *thread_of(struct builder *builder, uint32_t id) {
    struct profile *profile = builder->profile;
    uint64_t number = map_get(&builder->thread_numbers, id);
    if (number)
        return &profile->threads.items[number - 1];
    const struct identity *identity = &profile->processes.items->identity;
    struct profile_thread *thread = VECTOR_PUSH(profile->threads);
    if (!thread || !map_put(&builder->thread_numbers, id, profile->threads.count))
        return NULL;
    *thread = (struct profile_thread){
        .name = "", .id = (int32_t)(id & INT32_MAX), .pid = identity->pid, .rank = identity->rank};
    return thread;
}

/* Finds the last tick, and the nodes that have something to say. */
static bool survey(struct builder *builder, const struct spool_record *record) {
    if (record->type == RECORD_VALUES)
        builder->last_tick = larger(builder->last_tick, AS(spool_values, record)->stamp);
    if (record->type == RECORD_NODE_TALLY || record->type == RECORD_SECTION_TALLY)
        builder->last_tick = larger(builder->last_tick, AS(spool_tally, record)->stamp);
    if (record->type == RECORD_NODE_TALLY && has_news(builder, AS(spool_tally, record)))
        nodes_use(&builder->nodes, nodes_find(&builder->nodes, AS(spool_tally, record)->subject));
    return true;
}

static bool add_bucket(const struct builder *builder, struct row *row, unsigned bucket,
                       uint64_t count) {
    double least = (double)bucket_floor(bucket);
    double most = (double)(bucket_floor(bucket + 1) - 1);
    /* The harmonic mean is off by the same fraction from both ends. */
    double ticks = most > 0 ? 2 * least * most / (least + most) : 0;
    return row_add_bin(row, ticks * builder->spool->header.ns_per_tick, count);
}

/* Counts an interval that the tally's min, max and bins lack. */
static bool add_interval(struct row *row, struct row *figures, double seconds) {
    figures->min = fmin(figures->min, seconds);
    figures->max = fmax(figures->max, seconds);
    return row->kind != KIND_SECTION || row_add_bin(row, seconds * 1e9, 1);
}

/* Sums wrap, so the ages are taken first. A kill between two stores can leave no true sum. */
static uint64_t mean_range_start(const struct builder *builder, const struct spool_tally *tally) {
    uint64_t age = (tally->open * builder->last_tick - tally->range_starts) / tally->open;
    bool is_possible = age <= builder->last_tick - builder->spool->header.start_tick;
    return is_possible ? builder->last_tick - age : tally->stamp;
}

static bool add_bytes_or_outlasting(const struct spool *spool, struct row *row, uint64_t amount) {
    return !amount || row->kind == KIND_COPY || row->kind == KIND_MPI
               ? row_add_count(row, "bytes", amount)
               : row_add_metric(row, "outlasting_s", spool_seconds(spool, amount));
}

static bool add_tally(struct builder *builder, struct row *row, const struct spool_tally *tally) {
    const struct spool *spool = builder->spool;
    struct profile_thread *thread = thread_of(builder, tally->thread);
    struct row figures = {.min = INFINITY};
    if (!thread)
        return false;
    if (is_current(builder, tally)) {
        figures = (struct row){
            .calls = tally->calls,
            .nested = tally->nested,
            .unfinished = tally->unfinished,
            .total = spool_seconds(spool, tally->total),
            .min = tally->min == UINT64_MAX ? INFINITY : spool_seconds(spool, tally->min),
            .max = spool_seconds(spool, tally->max),
        };
        if (!row_add_count(row, "unmatched", tally->unmatched) ||
            !row_add_count(row, "cross_thread", tally->cross_thread) ||
            !add_bytes_or_outlasting(spool, row, tally->bytes))
            return false;
        if (tally->last && !add_interval(row, &figures, spool_seconds(spool, tally->last - 1)))
            return false;
        unsigned buckets[UNBINNED_INTERVALS];
        for (size_t left = spool_unbinned(tally, buckets); left--;)
            if (!add_bucket(builder, row, buckets[left], 1))
                return false;
    }
    if (tally->open) {
        /* Open ranges each count, at their mean age. A section's starts are one interval. */
        uint64_t intervals = tally->range_starts ? tally->open : 1;
        uint64_t began = tally->range_starts ? mean_range_start(builder, tally) : tally->stamp;
        double seconds = seconds_since(builder, larger(began, spool->header.epoch_tick));
        struct open_span *span = VECTOR_PUSH(thread->open);
        if (!span || !add_interval(row, &figures, seconds))
            return false;
        *span = (struct open_span){
            .name = row->name, .kind = row->kind, .age_s = seconds_since(builder, began)};
        figures.nested += tally->open - intervals;
        figures.calls = larger(figures.calls, figures.nested + intervals);
        figures.unfinished += tally->open;
        figures.total += seconds * (double)intervals;
    }
    /* A tally that was caught half updated can have a call and no interval yet. */
    figures.min = fmin(figures.min, figures.max);
    row_add_figures(row, &figures);
    uint32_t index = (uint32_t)(thread - builder->profile->threads.items);
    return !figures.calls ||
           row_add_thread(row, (struct thread_part){index, figures.calls, figures.total});
}

static bool add_node_tally(struct builder *builder, const struct spool_tally *tally) {
    uint32_t index = nodes_row(&builder->nodes, tally->subject);
    if (index == NO_ROW || !has_news(builder, tally))
        return true;
    struct row *row = &builder->profile->tables[PROFILE_NODES].list.items[index];
    if (!add_tally(builder, row, tally))
        return false;
    if (row->kind != KIND_LAP)
        return true;
    uint64_t key = map_pair(tally->thread, tally->subject);
    return (!is_current(builder, tally) || map_put(&builder->lap_rows, key, index + 1)) &&
           (!tally->open ||
            map_put(&builder->open_laps, key, thread_of(builder, tally->thread)->open.count));
}

static bool add_section_tally(struct builder *builder, const struct spool_tally *tally) {
    if (!is_current(builder, tally) &&
        !map_put(&builder->stale_sections, map_pair(tally->thread, tally->subject), true))
        return false;
    if (!has_news(builder, tally))
        return true;
    struct rows *rows = &builder->profile->tables[PROFILE_SECTIONS];
    struct row *row =
        rows_get(rows, nodes_text(&builder->nodes, tally->subject), KIND_SECTION, NO_ROW);
    return row && add_tally(builder, row, tally);
}

static bool add_histogram(struct builder *builder, const struct spool_record *record) {
    /* The two begin alike. */
    const struct spool_histogram *page = AS(spool_histogram, record);
    const struct spool_bins *bins = record->type == RECORD_BINS ? AS(spool_bins, record) : NULL;
    const char *name = nodes_text(&builder->nodes, page->name);
    struct row *row = (struct row *)rows_find(&builder->profile->tables[PROFILE_SECTIONS], name,
                                              KIND_SECTION, NO_ROW);
    if (!row || page->first_bucket >= BUCKET_TOTAL ||
        map_get(&builder->stale_sections, map_pair(page->thread, page->name)))
        return name;
    unsigned bucket = (unsigned)page->first_bucket;
    for (unsigned i = 0;
         i < (bins ? BINS_PER_RECORD : BUCKETS_PER_PAGE) && bucket + i < BUCKET_TOTAL; i++) {
        uint64_t count = bins ? bins->counts[i] : page->counts[i];
        if (count && !add_bucket(builder, row, bucket + i, count))
            return false;
    }
    return true;
}

/* Takes `count` laps from a ring of `size`, up to and without number `end`. */
static struct lap_list lap_list_of(const struct builder *builder, const struct spool_lap *ring,
                                   size_t size, uint64_t count, uint64_t end) {
    struct lap_list list = {.count = count < size ? count : size};
    for (size_t i = 0; i < list.count; i++) {
        const struct spool_lap *lap = &ring[(end ? end - list.count + i : i) % size];
        list.items[i] = (struct lap){lap->iteration, spool_seconds(builder->spool, lap->ticks),
                                     builder->profile->processes.items->identity.rank};
    }
    return list;
}

static bool add_laps(struct builder *builder, const struct spool_laps *from) {
    uint64_t key = map_pair(from->thread, from->node);
    const struct process *process = builder->profile->processes.items;
    uint64_t number = map_get(&builder->lap_rows, key);
    struct row *row =
        number ? &builder->profile->tables[PROFILE_NODES].list.items[number - 1] : NULL;
    struct laps laps = {
        .count = from->count,
        .first = lap_list_of(builder, from->first, LAPS_AT_EACH_END, from->count, 0),
        .last = lap_list_of(builder, from->last, LAPS_AT_EACH_END, from->count, from->count),
        .slowest = lap_list_of(builder, from->slowest, LAPS_SLOWEST, from->count, 0),
    };
    number = map_get(&builder->open_laps, key);
    const struct profile_thread *thread = number ? thread_of(builder, from->thread) : NULL;
    if (thread && thread->open.items) {
        struct open_span *span = &thread->open.items[number - 1];
        span->has_iteration = true;
        span->iteration = from->open_iteration;
        /* It counts in the mean, so it must be able to be the slowest. */
        laps.slowest.items[laps.slowest.count++] = (struct lap){
            span->iteration, fmin(span->age_s, process->wall_s), process->identity.rank};
    }
    return !row || !laps.slowest.count || row_add_laps(row, &laps);
}

static bool add_values(struct builder *builder, const struct spool_values *values) {
    enum name_kind kind = spool_name_of(builder->spool, values->name)->kind;
    if (values->epoch != builder->spool->header.epoch || !values->count ||
        (kind != KIND_MARK && kind != KIND_COUNTER && kind != KIND_ADDED_TIME))
        return true;
    enum profile_table table = kind == KIND_MARK      ? PROFILE_MARKS
                               : kind == KIND_COUNTER ? PROFILE_COUNTERS
                                                      : PROFILE_ADDED_TIMES;
    struct row *row = rows_get(&builder->profile->tables[table],
                               nodes_text(&builder->nodes, values->name), kind, NO_ROW);
    if (!row)
        return false;
    struct row figures = {
        .calls = values->count, .total = values->sum, .min = values->min, .max = values->max};
    row_add_figures(row, kind == KIND_MARK ? &(struct row){.calls = values->count} : &figures);
    uint64_t key = (uintptr_t)row->name;
    if (kind != KIND_COUNTER || values->stamp < map_get(&builder->counter_stamps, key))
        return true;
    if (!row_add_metric(row, "last", 0))
        return false;
    row_find_metric(row, "last")->value = values->last;
    return map_put(&builder->counter_stamps, key, larger(values->stamp, 1));
}

static bool add_bytes(struct builder *builder, const struct spool_bytes *bytes) {
    struct rows *rows = &builder->profile->tables[PROFILE_MEMORY];
    bool is_space = bytes->record.type == RECORD_SPACE;
    const struct spool_bytes *space =
        is_space ? bytes : (const void *)(uintptr_t)map_get(&builder->space_records, bytes->space);
    uint64_t at_peak = space && bytes->serial == space->serial ? bytes->peak : bytes->live;
    if (!space || !at_peak)
        return true;
    struct row *row = rows_get(rows, nodes_text(&builder->nodes, bytes->space), KIND_SPACE, NO_ROW);
    if (row && !is_space)
        row = rows_get(rows, nodes_text(&builder->nodes, bytes->label), KIND_LABEL,
                       (uint32_t)(row - rows->list.items));
    if (row)
        row->total += (double)at_peak;
    return row && (!is_space || map_put(&builder->space_records, bytes->space, (uintptr_t)bytes));
}

static bool add_thread(struct builder *builder, const struct spool_text *record) {
    struct profile_thread *thread = thread_of(builder, record->id);
    const char *name = thread ? profile_text(builder->profile, record->text) : NULL;
    if (name)
        thread->name = name;
    if (name && record->record.type == RECORD_THREAD)
        thread->tid = (int32_t)(record->value & INT32_MAX);
    return name;
}

static bool add_metadata(struct profile *profile, const struct spool_text *record) {
    struct row *row = rows_get(&profile->tables[PROFILE_METADATA],
                               profile_text(profile, record->text), 0, NO_ROW);
    return row && (row->value = profile_text(profile, spool_metadata_value(record)));
}

static bool add_record(struct builder *builder, const struct spool_record *record) {
    switch (record->type) {
    case RECORD_THREAD:
    case RECORD_THREAD_NAME:
        return add_thread(builder, AS(spool_text, record));
    case RECORD_METADATA:
        return add_metadata(builder->profile, AS(spool_text, record));
    case RECORD_NODE_TALLY:
        return add_node_tally(builder, AS(spool_tally, record));
    case RECORD_LAPS:
        return add_laps(builder, AS(spool_laps, record));
    case RECORD_VALUES:
        return add_values(builder, AS(spool_values, record));
    case RECORD_SPACE:
    case RECORD_LABEL:
        return add_bytes(builder, AS(spool_bytes, record));
    default:
        return true;
    }
}

/* A pass of its own, which puts a thread's open sections after its open regions. */
static bool add_section_record(struct builder *builder, const struct spool_record *record) {
    if (record->type == RECORD_SECTION_TALLY)
        return add_section_tally(builder, AS(spool_tally, record));
    return (record->type != RECORD_HISTOGRAM && record->type != RECORD_BINS) ||
           add_histogram(builder, record);
}

static bool each_record(struct builder *builder,
                        bool (*take)(struct builder *, const struct spool_record *)) {
    VECTOR_EACH (record, builder->spool->records)
        if (!take(builder, *record))
            return false;
    return true;
}

static bool add_snapshot(const struct builder *builder) {
    struct profile *profile = builder->profile;
    if (profile->processes.items->complete)
        return true;
    struct snapshot *snapshot =
        snapshot_take(builder->spool, profile->processes.items, builder->last_tick);
    if (!snapshot)
        return false;
    profile->processes.items->idle_s = snapshot->idle_s;
    if (VECTOR_APPEND(profile->snapshots, snapshot))
        return true;
    snapshot_release(snapshot);
    return false;
}

/* All but the flat table. */
static bool read_records(struct profile *profile, const struct spool *spool) {
    *profile = (struct profile){.rank_count = 1};
    struct builder builder = {.profile = profile,
                              .spool = spool,
                              .last_tick = spool->last_tick,
                              .nodes = {.profile = profile, .spool = spool}};
    bool sound = VECTOR_EXTEND(profile->processes, 1) && nodes_read(&builder.nodes) &&
                 each_record(&builder, survey);
    if (sound)
        process_from_spool(profile->processes.items, spool, builder.last_tick);
    sound = sound && nodes_add_rows(&builder.nodes, PROFILE_NODES) &&
            each_record(&builder, add_record) && each_record(&builder, add_section_record) &&
            (spool->header.content != SPOOL_TIMER || cpu_profile_from_spool(&builder.nodes)) &&
            profile_find_totals(profile, spool, &builder.thread_numbers) &&
            series_from_spool(&builder.nodes) &&
            mpi_figures_from_spool(&profile->mpi, spool, builder.last_tick) &&
            add_snapshot(&builder) &&
            (spool->header.content != SPOOL_GPU || gpu_profile_from_spool(&builder.nodes));
    struct map *maps[] = {&builder.thread_numbers,
                          &builder.stale_sections,
                          &builder.lap_rows,
                          &builder.open_laps,
                          &builder.space_records,
                          &builder.counter_stamps,
                          NULL};
    for (struct map **map = maps; *map; map++)
        map_free(*map);
    nodes_free(&builder.nodes);
    return sound;
}

static bool finish(struct profile *profile, bool is_read, const char *path) {
    if (is_read && profile_flatten(profile))
        return true;
    message("not enough memory to make a profile of %s. Run `lapse report` on it", path);
    profile_free(profile);
    return false;
}

bool profile_from_spool(struct profile *profile, const struct spool *spool) {
    return finish(profile, read_records(profile, spool), spool->path);
}

bool profile_take_spool(struct profile *profile, struct spool *spool) {
    const char *path = spool->path;
    bool is_read = read_records(profile, spool);
    spool_close(spool);
    return finish(profile, is_read, path);
}
