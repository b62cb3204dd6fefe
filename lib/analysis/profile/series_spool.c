#include "analysis/profile/series_spool.h"

#include "support/numbers.h"

#include <math.h>
#include <string.h>

enum {
    /* Fewer show nothing that the tables do not. */
    LEAST_POINTS = 4,
    /* Each series is read again for every rank, so a profile keeps only so many of rows. */
    MOST_ROW_SERIES = 8
};

static bool keep(const struct spool_nodes *nodes, const struct series *series) {
    return series_filled(series) < LEAST_POINTS ||
           series_join(&nodes->profile->series, series, series->name, series->node,
                       SERIES_OF_NEW_THREAD);
}

static const struct row *node_row(const struct profile *profile, uint32_t node) {
    return &profile->tables[PROFILE_NODES].list.items[node];
}

/* Points of both sorts begin with their key. */
static int by_key(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static bool add_laps(const struct spool_nodes *nodes, const struct spool_lap_series *from) {
    const struct spool *spool = nodes->spool;
    uint32_t node = nodes_row(nodes, from->node);
    if (from->epoch != spool->header.epoch || !from->count || node == NO_ROW)
        return true;
    uint64_t stride = series_stride(from->count - 1);
    struct series series = {
        .name = profile_step_of(nodes->profile, node_row(nodes->profile, node))->name,
        .kind = KIND_LAP,
        .node = node,
        .ranks = 1,
        .width = (double)stride,
        .length = (from->count - 1) / stride + 1};
    struct spool_lap_point points[SERIES_POINTS];
    qsort(memcpy(points, from->points, sizeof points), SERIES_POINTS, sizeof *points, by_key);
    /* From the end, as each point lasts until the next. One that was caught changing is skipped. */
    uint64_t end = from->count;
    uint64_t end_ticks = from->ticks;
    for (size_t at = SERIES_POINTS; at-- > 0;) {
        const struct spool_lap_point *point = &points[at];
        uint64_t key = point->number - 1;
        if (key >= end || point->ticks_before > end_ticks || point->min > point->max)
            continue;
        uint64_t since = point->began - spool->header.epoch_tick;
        struct point laps = {.count = (double)(end - key),
                             .sum = spool_seconds(spool, end_ticks - point->ticks_before),
                             .min = spool_seconds(spool, point->min),
                             .max = spool_seconds(spool, point->max),
                             .iteration = (double)point->iteration,
                             .start_s = since > INT64_MAX ? 0 : spool_seconds(spool, since),
                             .slowest = (double)point->slowest};
        point_add(&laps, &series.points[key / stride]);
        series.points[key / stride] = laps;
        end = key;
        end_ticks = point->ticks_before;
    }
    return keep(nodes, &series);
}

/* The sampled record as the recording left it, with a key of 0 if it cannot be found. */
static struct spool_sample last_sample(const struct spool *spool,
                                       const struct spool_time_series *series, uint64_t key) {
    uint32_t type = series->source == SERIES_OF_NODE      ? RECORD_NODE_TALLY
                    : series->source == SERIES_OF_SECTION ? RECORD_SECTION_TALLY
                    : series->source == SERIES_OF_COUNTER ? RECORD_VALUES
                                                          : 0;
    for (size_t at = 0; type && at < spool->records.count; at++) {
        const struct spool_record *record = spool->records.items[at];
        const struct spool_tally *tally = (const void *)record;
        const struct spool_values *values = (const void *)record;
        if (record->type != type)
            continue;
        if (type == RECORD_VALUES && values->name == series->subject &&
            values->thread == series->thread) {
            struct spool_sample sample = {key, values->count, 0};
            memcpy(&sample.value, &values->last, sizeof sample.value);
            return sample;
        }
        if (type != RECORD_VALUES && tally->subject == series->subject &&
            tally->thread == series->thread && tally->calls > tally->open + tally->nested)
            return (struct spool_sample){key, tally->calls - tally->open - tally->nested,
                                         tally->total};
    }
    return (struct spool_sample){0};
}

static void add_level(struct point *point, double value) {
    if (isfinite(value))
        *point = (struct point){.count = 1, .sum = value, .min = value, .max = value};
}

/* A sample is taken at the first event after its time. So the calls since the one before began in
 * that one's point, and a level is that of its own. */
static void add_change(const struct spool *spool, struct series *series, uint64_t stride,
                       const struct spool_sample *before, const struct spool_sample *sample) {
    size_t last = series->length - 1;
    struct point *own = &series->points[sample->key / stride < last ? sample->key / stride : last];
    double value = 0;
    memcpy(&value, &sample->value, sizeof value);
    if (series->kind == KIND_COUNTER) {
        if (sample->count > before->count)
            add_level(own, value);
    } else if (!series_is_timed(series)) {
        add_level(own, (double)sample->value);
        /* A short run has fewer samples of the process than points. */
        for (struct point *gap = &series->points[before->key / stride + 1];
             series->kind == KIND_PROCESS && before->key && gap < own; gap++)
            add_level(gap, (double)before->value);
    } else if ((before->key || sample->key <= stride) && sample->count > before->count &&
               sample->value >= before->value) {
        struct point *point = &series->points[before->key / stride];
        point->count += (double)(sample->count - before->count);
        point->sum += spool_seconds(spool, sample->value - before->value);
        point->min = point->max = point_mean(point);
    }
}

/* The wait between two samples is spread evenly over the points that it touches. */
static void add_cpu_wait(struct series *series, uint64_t stride, const struct spool_sample *before,
                         const struct spool_sample *sample) {
    if (!before->count || sample->count < before->count)
        return;
    double seconds = (double)(sample->key - before->key) / SERIES_UNITS_PER_SECOND;
    double share = fmin((double)(sample->count - before->count) * 1e-9 / seconds, 1);
    for (size_t at = before->key / stride; at < sample->key / stride; at++)
        add_level(&series->points[at], share);
}

/* False if it is not known. */
static bool describe(struct spool_nodes *nodes, const struct spool_time_series *from,
                     struct series *series) {
    static const enum name_kind kinds[] = {[SERIES_OF_SECTION] = KIND_SECTION,
                                           [SERIES_OF_COUNTER] = KIND_COUNTER,
                                           [SERIES_OF_SPACE] = KIND_SPACE,
                                           [SERIES_OF_PROCESS] = KIND_PROCESS};
    struct profile *profile = nodes->profile;
    if (from->source == SERIES_OF_NODE) {
        series->node = nodes_row(nodes, from->subject);
        if (series->node == NO_ROW)
            return false;
        series->name = node_row(profile, series->node)->name;
        series->kind = node_row(profile, series->node)->kind;
        return series->kind != KIND_LAP;
    }
    if (!from->source || from->source > SERIES_OF_PROCESS)
        return false;
    series->kind = kinds[from->source];
    series->name = from->source == SERIES_OF_PROCESS ? profile_text(profile, SERIES_RESIDENT)
                                                     : nodes_text(nodes, from->subject);
    return true;
}

static bool add_samples(struct spool_nodes *nodes, const struct spool_time_series *from) {
    const struct spool *spool = nodes->spool;
    uint64_t end = (uint64_t)fmin(nodes->profile->wall_s * SERIES_UNITS_PER_SECOND, 0x1p40);
    uint64_t stride = series_stride(end);
    struct series series = {.node = NO_ROW,
                            .ranks = 1,
                            .width = (double)stride / SERIES_UNITS_PER_SECOND,
                            .length = end / stride + 1};
    if (from->epoch != (uint32_t)spool->header.epoch || end < LEAST_POINTS - 1 ||
        !describe(nodes, from, &series))
        return true;
    struct series waits = series;
    struct spool_sample samples[SERIES_POINTS + 1];
    qsort(memcpy(samples, from->samples, sizeof from->samples), SERIES_POINTS, sizeof *samples,
          by_key);
    samples[SERIES_POINTS] = last_sample(spool, from, end + 1);
    struct spool_sample before = {0};
    struct spool_sample point_start = {0};
    for (const struct spool_sample *sample = samples; sample <= samples + SERIES_POINTS; sample++) {
        if (sample->key <= before.key || sample->key > end + (sample == samples + SERIES_POINTS))
            continue;
        add_change(spool, &series, stride, &before, sample);
        before = *sample;
        if (series.kind == KIND_PROCESS &&
            (!point_start.key || sample->key / stride > point_start.key / stride)) {
            add_cpu_wait(&waits, stride, &point_start, sample);
            point_start = *sample;
        }
    }
    if (series.kind == KIND_PROCESS)
        waits.name = profile_text(nodes->profile, SERIES_CPU_WAIT);
    return keep(nodes, &series) && keep(nodes, &waits);
}

/* A row's own time; or without bound for the largest of all, which most likely is the step. */
static double claim_of(const struct profile *profile, const struct series *series, double most) {
    double total = series_whole(series).sum;
    const struct row *row = series->node == NO_ROW ? NULL : node_row(profile, series->node);
    return total >= most           ? INFINITY
           : row && row->total > 0 ? total * row->self / row->total
                                   : total;
}

static bool keep_largest_rows(struct profile *profile) {
    series_list *list = &profile->series;
    size_t count = 0;
    double most = 0;
    VECTOR_EACH (series, *list) {
        count += series_is_of_calls(series);
        most = series_is_of_calls(series) ? fmax(most, series_whole(series).sum) : most;
    }
    if (count <= MOST_ROW_SERIES)
        return true;
    double *claims = calloc(list->count, sizeof *claims);
    for (size_t at = 0; claims && at < list->count; at++)
        claims[at] =
            series_is_of_calls(&list->items[at]) ? claim_of(profile, &list->items[at], most) : NAN;
    for (; claims && count > MOST_ROW_SERIES; count--) {
        size_t least = 0;
        for (size_t at = 0; at < list->count; at++)
            least = claims[at] <= claims[least] || isnan(claims[least]) ? at : least;
        list->items[least] = list->items[--list->count];
        claims[least] = claims[list->count];
    }
    bool sound = claims;
    free(claims);
    return sound;
}

bool series_from_spool(struct spool_nodes *nodes) {
    bool sound = true;
    VECTOR_EACH (record, nodes->spool->records) {
        const struct spool_lap_series *laps = record_if(*record, RECORD_LAP_SERIES, sizeof *laps);
        const struct spool_time_series *times =
            record_if(*record, RECORD_TIME_SERIES, sizeof *times);
        sound = sound && (!laps || add_laps(nodes, laps)) && (!times || add_samples(nodes, times));
    }
    return sound && keep_largest_rows(nodes->profile);
}
